// The URL is the dashboard's whole state: a page's name, and its options.
/** @import {Options} from './types.js' */

export const currentPath = () => location.pathname.slice(location.pathname.lastIndexOf('/') + 1);

/** @returns {Options} */
export const currentOptions = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));

export const WINDOW_OPTIONS = ['days-back', 'since', 'until', 'all'];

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
 * The page of a user, an account or a job, in the present window.
 * @param {string} kind
 * @param {string} name
 */
export function addressOfSubject(kind, name) {
  if (kind === 'job') return addressOf('job', { id: name.replace(/_\[.*$/, '') });
  const timeSpan = pick(currentOptions(), WINDOW_OPTIONS);
  return addressOf(kind === 'account' ? 'group' : 'user', { [kind]: name, ...timeSpan });
}

/** @param {string} address */
export function go(address) {
  if (new URL(address, location.href).href !== location.href) history.pushState(null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** @param {Options} changes */
export const changeOptions = (changes) => go(addressOf(currentPath(), { ...currentOptions(), ...changes }));

/** Makes plain clicks on the dashboard's own links change the page without loading it anew. */
export function followLinks() {
  document.addEventListener('click', (event) => {
    const address = event.target instanceof Element && event.target.closest('a')?.getAttribute('href');
    if (!address || !address.startsWith('./') || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(address);
  });
}
