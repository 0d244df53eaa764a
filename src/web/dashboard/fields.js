// Text fields for options of the URL. A value is checked where it is typed, and only a good one is applied.
/** @import {Options} from './types.js' */
import { changeOptions } from './address.js';
import { element, endEditing, field, patch } from './dom.js';

/**
 * @typedef {object} FieldSettings
 * @property {Record<string, string | boolean | undefined | (() => void)>} [attributes]
 * @property {(text: string) => string} [check] Gives what is wrong with the text, or "".
 * @property {(text: string) => Options} [options] What the text changes in the URL, if not its own option.
 * @property {import('./dom.js').Child[]} [beside]
 */

/**
 * Shows a remark under the field that holds `input`, or with none takes it away.
 * @param {Element} input
 * @param {import('./dom.js').Child[]} remark
 */
export function remarkAt(input, ...remark) {
  const place = input.closest('.checked')?.querySelector('.remark');
  if (place) patch(place, ...remark);
}

/** The fields whose text was refused, and why; a redraw shows it again. @type {Map<string, string>} */
const refusals = new Map();
addEventListener('pagechange', () => refusals.clear());

/**
 * @param {string} label
 * @param {string} name
 * @param {string | undefined} value
 * @param {FieldSettings} [settings]
 * @param {import('./dom.js').Child[]} [remark]
 */
export function optionField(
  label,
  name,
  value,
  { attributes, check, options, beside = [] } = {},
  remark = [],
) {
  const change = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const text = target.value.trim();
    const fault = (text && check?.(text)) || '';
    target.setAttribute('aria-invalid', String(Boolean(fault)));
    remarkAt(target, fault);
    if (fault) return refusals.set(name, fault);
    refusals.delete(name);
    endEditing(target);
    changeOptions(options?.(text) ?? { [name]: text });
  };
  const input = element('input', {
    value,
    'data-key': name,
    'aria-invalid': String(refusals.has(name)),
    autocomplete: 'off',
    spellcheck: 'false',
    ...attributes,
    change,
  });
  return element(
    'div',
    { class: 'checked', 'data-key': `checked ${name}` },
    field(label, input),
    ...beside,
    element(
      'span',
      { class: 'remark', role: 'status' },
      ...(refusals.has(name) ? [refusals.get(name)] : remark),
    ),
  );
}

/** @param {string} text */
export const checkAmount = (text) => (/^(\d+\.?\d*|\.\d+)$/.test(text) ? '' : 'Type a number, 0 or more.');
