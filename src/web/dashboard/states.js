// What stands in for content: loading, empty and failed.
import { button, element, refill } from './dom.js';
import { capitalised, inPageWords } from './format.js';

export const loading = () =>
  element(
    'div',
    { class: 'loading', role: 'status', 'aria-label': 'Loading' },
    element('i'),
    element('i'),
    element('i'),
  );

/** @param {string} sentence */
export const empty = (sentence) => element('p', { class: 'empty' }, sentence);

/**
 * The server holds back what the viewer may not see; this only tells them so.
 * @param {string} sentence
 */
export const limitNotice = (sentence) => element('p', { class: 'notice' }, sentence);

/**
 * Keeps a part of the history from being taken for the whole cluster's.
 * @param {import('./types.js').Session} session
 */
export const scopeNotice = ({ role, accounts }) =>
  role !== 'staff' &&
  limitNotice(
    `These figures cover only your own jobs${accounts.length ? ` and those of ${accounts.join(', ')}` : ''}.`,
  );

/** What the page calls the options that the server's messages name. @type {Record<string, string>} */
const FIELD_NAMES = {
  '--since': '“From”',
  '--until': '“Before”',
  '--days-back': '“Window”',
  '--all': '“All history”',
  '--threshold': 'a threshold',
};

/**
 * @param {unknown} error
 * @param {() => void} [retry]
 */
export function failure(error, retry) {
  const text = error instanceof Error ? error.message : String(error);
  const message = capitalised(
    inPageWords(text).replace(/--[a-z-]+/g, (option) => FIELD_NAMES[option] ?? option),
  );
  return element(
    'div',
    { class: 'failure', role: 'alert' },
    element('span', {}, /[.?]$/.test(message) ? message : `${message}.`),
    retry && button('Try again', retry),
  );
}

/**
 * Fills a place with what `produce` gives, showing the wait and any failure there.
 * @param {HTMLElement} place
 * @param {AbortSignal} signal
 * @param {() => Promise<import('./dom.js').Child[]>} produce
 */
export async function load(place, signal, produce) {
  place.setAttribute('aria-busy', 'true');
  refill(place, loading());
  try {
    refill(place, ...(await produce()));
  } catch (error) {
    if (!signal.aborted)
      refill(
        place,
        failure(error, () => load(place, signal, produce)),
      );
  }
  place.removeAttribute('aria-busy');
}
