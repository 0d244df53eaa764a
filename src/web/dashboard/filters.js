// The bar of filters. It only changes the URL; the page follows.
/** @import {Options, Page, Row, Session} from './types.js' */
import { changeOptions, currentOptions, pick, WINDOW_OPTIONS } from './address.js';
import { button, element, lasting, patch } from './dom.js';
import { optionField } from './fields.js';
import { knownNames, nearestName } from './names.js';
import { windowFields } from './window_fields.js';

/** @type {Record<string, string>} */
const LABELS = { account: 'Group', user: 'User', partition: 'Partition', 'gpu-type': 'GPU type' };

/** One for all pages, so that no redraw takes a field from under the viewer's hands. */
const bar = lasting(element('div', { class: 'filters', role: 'group', 'aria-label': 'Filters' }));
/** @type {Row[]} */
let names = [];
let redraw = () => {};

/**
 * The options that narrow a page's views. They always say where the window starts, since each view
 * would otherwise take a length of its own.
 * @param {Page} page
 * @param {Options} address
 */
export function filtersOf(page, address) {
  const filters = pick(address, [...page.filters, ...(page.defaultDays ? WINDOW_OPTIONS : [])]);
  if (!page.defaultDays || filters.since || filters.all) return filters;
  return { 'days-back': String(page.defaultDays), ...filters };
}

async function learnNames() {
  names = await knownNames();
  redraw();
}

/**
 * @param {string} name
 * @param {string | undefined} value
 * @param {string} placeholder
 */
function nameField(name, value, placeholder) {
  const known = names.filter(({ kind }) => kind === name.replace('-', '_')).map((row) => String(row.name));
  const list = element(
    'datalist',
    { id: `known-${name}` },
    ...known.map((text) => element('option', { value: text })),
  );
  const typed = value?.split(',').map((part) => part.trim()) ?? [];
  const meant = typed
    .map((part) => (known.includes(part) ? part : (nearestName(part, known) ?? part)))
    .join(',');
  const remark =
    meant === typed.join(',')
      ? []
      : ['Did you mean ', button(meant, () => changeOptions({ [name]: meant }), { class: 'link' }), '?'];
  const attributes = { list: list.id, placeholder, focus: learnNames };
  return optionField(LABELS[name], name, value, { attributes, beside: [list] }, remark);
}

/**
 * @param {Page} page
 * @param {Session} session
 */
export function filterBar(page, session) {
  const options = [...page.filters, ...(page.defaultDays ? WINDOW_OPTIONS : [])];
  const clear = () => changeOptions(Object.fromEntries(options.map((name) => [name, ''])));
  redraw = () => {
    const address = currentOptions();
    patch(
      bar,
      ...(page.defaultDays
        ? windowFields(filtersOf(page, address), session.demo ? session.now_s * 1000 : Date.now())
        : []),
      ...page.filters.map((name) => nameField(name, address[name], page.unfiltered ?? 'All')),
      options.some((name) => address[name]) && button('Clear filters', clear, { class: 'button bare' }),
    );
  };
  redraw();
  if (page.filters.some((name) => currentOptions()[name])) learnNames();
  return options.length > 0 && bar;
}
