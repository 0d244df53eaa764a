// Where a page stands when it is opened, or returned to.
import { currentOptions, rememberScroll } from './address.js';

const SETTLE_MS = 200;

history.scrollRestoration = 'manual';
let remembering = 0;
addEventListener('scroll', () => {
  clearTimeout(remembering);
  remembering = window.setTimeout(rememberScroll, SETTLE_MS);
});

/**
 * Goes to where the viewer was or, in a shared link, to the table that was sorted or turned. It holds
 * that place while panels above it load, until the viewer acts.
 * @param {HTMLElement} main
 * @param {AbortSignal} visiting
 */
export function returnToPlace(main, visiting) {
  /** @type {number | undefined} */
  const top = history.state?.scrollY;
  const table = Object.keys(currentOptions())
    .findLast((name) => /\.(page|sort)$/.test(name))
    ?.replace(/\.\w+$/, '');
  clearTimeout(remembering);
  scrollTo(0, top ?? 0);
  if (top) main.style.minHeight = `${top + innerHeight}px`;
  const holding = new ResizeObserver(() => {
    if (top) scrollTo(0, top);
    else main.querySelector(`[data-state="${CSS.escape(table ?? '')}"]`)?.scrollIntoView({ block: 'center' });
  });
  if (top || (top === undefined && table)) for (const part of [main, ...main.children]) holding.observe(part);
  for (const act of ['wheel', 'pointerdown', 'keydown'])
    addEventListener(act, () => holding.disconnect(), { once: true, signal: visiting });
  visiting.addEventListener('abort', () => holding.disconnect());
}
