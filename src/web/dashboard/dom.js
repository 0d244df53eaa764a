// Building elements. Text only ever becomes a text node, so no name can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * An attribute that is a function listens for that event; one that is false or null is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | null | undefined | ((event: any) => void)>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') made.addEventListener(name, value);
    else if (value === true) made.setAttribute(name, '');
    else if (typeof value === 'string') made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

/** The `data-key` of the element that had the focus when it was taken off the page. */
let lostFocus = '';

/**
 * Replaces the children. Keyboard focus passes to the element with the same `data-key`, among these
 * or among those that a later call brings, unless the viewer has put it elsewhere by then.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function refill(parent, ...children) {
  const focused = document.activeElement;
  if (focused !== document.body)
    lostFocus = (parent.contains(focused) && focused?.getAttribute('data-key')) || '';
  parent.replaceChildren(...present(children));
  const heir = lostFocus && parent.querySelector(`[data-key="${CSS.escape(lostFocus)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * @param {string} label
 * @param {(event: Event) => void} click
 * @param {Record<string, string | boolean>} [attributes]
 */
export const button = (label, click, attributes = {}) =>
  element('button', { type: 'button', class: 'button', click, ...attributes }, label);

/**
 * @param {string} key
 * @param {[string, string][]} choices Values and their labels.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function select(key, choices, chosen, choose) {
  const isOffered = choices.some(([value]) => value === chosen);
  const options = [...choices, ...(isOffered ? [] : [[chosen, chosen]])].map(([value, label]) =>
    element('option', { value, selected: value === chosen }, label),
  );
  return element('select', { 'data-key': key, change: (event) => choose(event.target.value) }, ...options);
}

/**
 * @param {string} label
 * @param {Child[]} controls
 */
export const field = (label, ...controls) =>
  element('label', { class: 'field' }, element('span', {}, label), ...controls);

/**
 * Hands the viewer a file.
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
