// Makes a table fit its panel: first its text wraps, then its minor columns go, from the right.
/** @import {Column} from './types.js' */

/** @type {WeakMap<Element, () => void>} */
const fitters = new WeakMap();

/**
 * @param {HTMLElement} scroller
 * @param {Column[]} columns
 */
function fit(scroller, columns) {
  const overflows = () => scroller.scrollWidth > scroller.clientWidth;
  const rows = [...(scroller.querySelector('table')?.rows ?? [])].filter(
    (row) => !row.classList.contains('opening'),
  );
  const left = scroller.scrollLeft;
  scroller.classList.remove('tight');
  for (const row of rows) for (const cell of row.cells) cell.hidden = false;
  scroller.classList.toggle('tight', overflows());
  for (let index = columns.length - 1; index > 0 && overflows(); index--) {
    if (columns[index].minor) for (const row of rows) row.cells[index].hidden = true;
  }
  scroller.scrollLeft = left;
}

/**
 * Now, and whenever the scroller's width changes. What still does not fit scrolls, under the first column.
 * @param {HTMLElement} scroller
 * @param {Column[]} columns
 * @param {AbortSignal} signal
 */
export function fitToWidth(scroller, columns, signal) {
  let width = 0;
  if (!fitters.has(scroller)) {
    const observer = new ResizeObserver(() => {
      if (width !== (width = scroller.clientWidth)) requestAnimationFrame(() => fitters.get(scroller)?.());
    });
    observer.observe(scroller);
    signal.addEventListener('abort', () => observer.disconnect());
  }
  fitters.set(scroller, () => fit(scroller, columns));
  fit(scroller, columns);
}
