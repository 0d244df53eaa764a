// Handing things to the viewer: files, and text for the clipboard.
/** @import {Cell} from './types.js' */
import { currentOptions } from './address.js';
import { button, element } from './dom.js';

const CONFIRMATION_MS = 2000;

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Says what a file holds, whom it is about and, from the report's window, for which dates.
 * @param {string[]} words
 * @param {string | undefined} window
 * @param {string} ending
 */
export function fileName(words, window, ending) {
  const { account, user, id, node } = currentOptions();
  const dates = window?.match(/\d{4}-\d\d-\d\d/g)?.join('_to_');
  const parts = new Set(['muster', ...words, account, user, id, node, dates].filter(Boolean));
  return `${[...parts].join('-').replace(/[^\p{L}\p{N}._-]+/gu, '_')}.${ending}`;
}

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe, as in the server's CSV.
 * @param {(Cell | undefined)[][]} rows
 */
export function csvOf(rows) {
  const quoted = (/** @type {Cell | undefined} */ cell) =>
    typeof cell === 'string'
      ? `"${cell.replace(/^[ ']*[-=+@\t\r]/, "'$&").replaceAll('"', '""')}"`
      : String(cell ?? '');
  return new Blob(
    rows.map((row) => `${row.map(quoted).join(',')}\r\n`),
    { type: 'text/csv' },
  );
}

/**
 * Copies the text of the `code` or `pre` beside it. The clipboard is closed to pages served over plain
 * HTTP from another machine; there the text is selected, ready for the viewer to copy.
 * @param {Record<string, string>} [attributes]
 */
export const copyButton = (attributes = {}) =>
  button(
    'Copy',
    async (event) => {
      const pressed = /** @type {HTMLElement} */ (event.currentTarget);
      const source = pressed.closest('.copyable')?.querySelector('code, pre');
      try {
        await navigator.clipboard.writeText(source?.textContent ?? '');
        pressed.textContent = 'Copied';
      } catch {
        if (source) getSelection()?.selectAllChildren(source);
        pressed.textContent = 'Selected';
      }
      setTimeout(() => pressed.replaceChildren('Copy'), CONFIRMATION_MS);
    },
    { 'aria-live': 'polite', ...attributes },
  );

/**
 * Something to type at a shell.
 * @param {string} text
 * @param {'code' | 'pre'} [tag]
 */
export const command = (text, tag = 'code') =>
  element(
    tag === 'pre' ? 'div' : 'span',
    { class: 'copyable command' },
    element(tag, { tabindex: tag === 'pre' && '0' }, text),
    copyButton({ class: 'button bare' }),
  );
