// Building elements. Text only ever becomes a text node, so no name can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** By event name. patch() passes them on to the element that stays. @type {WeakMap<Node, Record<string, (event: any) => void>>} */
const listeners = new WeakMap();
/** @type {WeakSet<Node>} */
const lastingNodes = new WeakSet();

/** @param {Child[]} children */
const nodesOf = (children) =>
  children.flatMap((child) => (child ? [typeof child === 'string' ? new Text(child) : child] : []));

/** @param {Event} event */
const relay = (event) => listeners.get(/** @type {Node} */ (event.currentTarget))?.[event.type]?.(event);

/**
 * @param {Element} target
 * @param {Record<string, (event: any) => void>} handlers
 */
function listen(target, handlers) {
  listeners.set(target, handlers);
  for (const name of Object.keys(handlers)) target.addEventListener(name, relay);
}

/**
 * An attribute that is a function listens for that event; one that is false or null is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | null | undefined | ((event: any) => void)>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  /** @type {Record<string, (event: any) => void>} */
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') handlers[name] = value;
    else if (value === true) made.setAttribute(name, '');
    else if (typeof value === 'string') made.setAttribute(name, value);
  }
  listen(made, handlers);
  made.append(...nodesOf(children));
  return made;
}

/**
 * Marks an element that its owner keeps and fills, so that patch() never takes another for it.
 * @template {Node} T
 * @param {T} node
 */
export function lasting(node) {
  lastingNodes.add(node);
  return node;
}

/** The `data-key` of the element that had the focus when it was taken off the page. */
let lostFocus = '';

/**
 * Replaces the children; one that is there already is left untouched. Keyboard focus passes to the
 * element with the same `data-key`, among these or among those that a later call brings, unless the
 * viewer has put it elsewhere by then.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function refill(parent, ...children) {
  const [nodes, focused] = [nodesOf(children), document.activeElement];
  const staying = new Set(nodes);
  for (const old of [...parent.childNodes]) if (!staying.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (focused !== document.body)
    lostFocus = (document.activeElement !== focused && focused?.getAttribute('data-key')) || '';
  const heir = lostFocus && parent.querySelector(`[data-key="${CSS.escape(lostFocus)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name === 'style') old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  listen(old, listeners.get(fresh) ?? {});
  patch(old, ...fresh.childNodes);
  if (old instanceof HTMLInputElement || old instanceof HTMLSelectElement) showValue(old);
  return old;
}

/**
 * What the viewer is typing wins over what the page would show.
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
function showValue(control) {
  const value =
    control instanceof HTMLInputElement
      ? control.defaultValue
      : ([...control.options].find((option) => option.defaultSelected)?.value ?? '');
  if (control.value !== value && !editing.has(control)) control.value = value;
}

/** The fields whose text the viewer has changed, and that the URL does not have yet. @type {WeakSet<EventTarget>} */
const editing = new WeakSet();
document.addEventListener('input', ({ target }) => target instanceof HTMLInputElement && editing.add(target));

/**
 * Lets the page set the field's text again.
 * @param {HTMLInputElement} input
 */
export const endEditing = (input) => editing.delete(input);

/**
 * Makes the children look like these by changing only what differs, which leaves the focus, the caret,
 * a selection and scrolling as they are. Elements are paired by tag and `data-key`, in order.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  const kindOf = (/** @type {Node} */ node) =>
    `${node.nodeName} ${node instanceof HTMLElement ? (node.dataset.key ?? '') : ''}`;
  /** @type {Map<string, Node[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) {
    if (!spare.has(kindOf(old))) spare.set(kindOf(old), []);
    if (!lastingNodes.has(old)) spare.get(kindOf(old))?.push(old);
  }
  const kept = nodesOf(children).map((fresh) => {
    const old = lastingNodes.has(fresh) ? undefined : spare.get(kindOf(fresh))?.shift();
    return old ? morph(old, fresh) : fresh;
  });
  refill(parent, ...kept);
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
  element('label', { class: 'field', 'data-key': `field ${label}` }, element('span', {}, label), ...controls);
