// The URL is the dashboard's whole state: a page's name, and its options.
/** @import {Options} from './types.js' */

export const currentPath = () => location.pathname.slice(location.pathname.lastIndexOf('/') + 1);

/** @returns {Options} */
export const currentOptions = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));

export const WINDOW_OPTIONS = ['days-back', 'since', 'until', 'all'];
export const FILTER_OPTIONS = ['account', 'user', 'partition', 'gpu-type'];

/**
 * @param {Options} options
 * @param {string[]} names
 * @returns {Options}
 */
export const pick = (options, names) =>
  Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name)));

/**
 * Options with an empty value are left out.
 * @param {string} path
 * @param {Options} [options]
 */
export function addressOf(path, options = {}) {
  const search = String(new URLSearchParams(Object.entries(options).filter(([, value]) => value)));
  return `./${path}${search && '?'}${search}`;
}

/**
 * The page of a user, an account, a node or a job, with the present window and filters.
 * @param {string} kind
 * @param {string} name
 */
export function addressOfSubject(kind, name) {
  if (kind === 'job') return addressOf('job', { id: name.replace(/_\[.*$/, '') });
  if (kind === 'node') return addressOf('node', { node: name, ...pick(currentOptions(), WINDOW_OPTIONS) });
  // A user's own page would otherwise narrow their group's to them.
  const left = [kind, currentPath() === 'user' && 'user'];
  const names = [...FILTER_OPTIONS, ...WINDOW_OPTIONS].filter((option) => !left.includes(option));
  return addressOf(kind === 'account' ? 'group' : 'user', { [kind]: name, ...pick(currentOptions(), names) });
}

/** What is to be done once the click that is under way has acted; null between clicks. @type {(() => void)[] | null} */
let afterClick = null;
addEventListener(
  'pointerdown',
  ({ target }) => (afterClick = target instanceof HTMLSelectElement ? null : []),
  true,
);
for (const end of ['pointerup', 'pointercancel', 'keydown']) {
  addEventListener(
    end,
    () => {
      const waiting = afterClick ?? [];
      afterClick = null;
      for (const action of waiting) setTimeout(action);
    },
    true,
  );
}

const redraw = () => dispatchEvent(new PopStateEvent('popstate'));

/**
 * A click that ends the editing of a field changes the address first. The page is drawn anew only
 * afterwards, or what was clicked would be gone.
 * @param {string} address
 */
export function go(address) {
  if (new URL(address, location.href).href !== location.href) {
    rememberScroll();
    history.pushState(null, '', address);
    dispatchEvent(new Event('addresschange'));
  }
  if (afterClick) afterClick.push(redraw);
  else redraw();
}

/** Back and Forward return to it. */
export const rememberScroll = () => history.replaceState({ scrollY }, '');

/**
 * Other rows come, so every table goes back to its first page.
 * @param {Options} changes
 */
export function changeOptions(changes) {
  const kept = Object.entries(currentOptions()).filter(([name]) => !name.endsWith('.page'));
  go(addressOf(currentPath(), { ...Object.fromEntries(kept), ...changes }));
}

/**
 * For a change that is on the screen already, and that Back need not undo.
 * @param {Options} changes
 */
export const recordOptions = (changes) =>
  history.replaceState(history.state, '', addressOf(currentPath(), { ...currentOptions(), ...changes }));

/** Makes plain clicks on the dashboard's own links change the page without loading it anew. */
export function followLinks() {
  document.addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const address = link?.getAttribute('href');
    if (!link || !address?.startsWith('./') || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // The filters may have changed since the link was drawn.
    const { subject, name } = link.dataset;
    go(subject && name ? addressOfSubject(subject, name) : address);
  });
}
