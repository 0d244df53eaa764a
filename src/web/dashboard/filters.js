// The bar of filters. It only changes the URL; the page follows.
/** @import {Options, Page} from './types.js' */
import { changeOptions, pick, WINDOW_OPTIONS } from './address.js';
import { button, element, field, select } from './dom.js';
import { knownNames } from './names.js';

/** @type {Record<string, string>} */
const LABELS = { account: 'Group', user: 'User', partition: 'Partition', 'gpu-type': 'GPU type' };
const USUAL_DAYS = [1, 7, 14, 30, 60, 90, 365];
const DAY_MS = 86_400_000;

/** @param {string[]} names */
const cleared = (names) => Object.fromEntries(names.map((name) => [name, '']));

/**
 * The options that narrow a page's views, its default window included.
 * @param {Page} page
 * @param {Options} address
 */
export function filtersOf(page, address) {
  const timeSpan = pick(address, WINDOW_OPTIONS);
  const filters = pick(address, page.filters);
  if (!page.defaultDays) return filters;
  return {
    ...filters,
    ...(Object.keys(timeSpan).length ? timeSpan : { 'days-back': String(page.defaultDays) }),
  };
}

/**
 * A text box for one option of the URL.
 * @param {string} name
 * @param {Options} address
 * @param {Record<string, string | undefined | (() => void)>} attributes
 */
export const optionInput = (name, address, attributes) =>
  element('input', {
    value: address[name],
    'data-key': name,
    autocomplete: 'off',
    spellcheck: 'false',
    ...attributes,
    // After the key or click that ended the edit has moved the focus, so that the redrawn page keeps it.
    change: ({ target }) => setTimeout(changeOptions, 0, { [name]: target.value.trim() }),
  });

/** @param {Options} filters */
function windowFields(filters) {
  const hasDates = Boolean(filters.since ?? filters.until);
  const chosen = hasDates ? 'dates' : filters.all ? 'all' : filters['days-back'];
  const days = [...new Set([...USUAL_DAYS, Number(chosen) || 1])].sort((a, b) => a - b);
  const spans = days.map(
    (n) => /** @type {[string, string]} */ ([String(n), n === 1 ? 'Last 24 hours' : `Last ${n} days`]),
  );
  const choose = (/** @type {string} */ value) => {
    const since = new Date(Date.now() - (Number(chosen) || 30) * DAY_MS).toISOString().slice(0, 10);
    /** @type {Record<string, Options>} */
    const special = { all: { all: 'true' }, dates: { since } };
    changeOptions({ ...cleared(WINDOW_OPTIONS), ...(special[value] ?? { 'days-back': value }) });
  };
  const dateField = (/** @type {string} */ label, /** @type {string} */ name) =>
    hasDates && field(label, optionInput(name, filters, { placeholder: 'YYYY-MM-DD' }));
  return [
    field(
      'Window',
      select('window', [...spans, ['all', 'All history'], ['dates', 'Between dates']], chosen, choose),
    ),
    dateField('From', 'since'),
    dateField('Before', 'until'),
  ];
}

/**
 * @param {string} name
 * @param {Options} filters
 * @param {string} [placeholder]
 */
function nameField(name, filters, placeholder = 'All') {
  const suggestions = element('datalist', { id: `known-${name}` });
  const focus = async () => {
    const known = (await knownNames()).filter(({ kind }) => kind === name.replace('-', '_'));
    suggestions.replaceChildren(...known.map((row) => element('option', { value: String(row.name) })));
  };
  return field(
    LABELS[name],
    optionInput(name, filters, { list: suggestions.id, placeholder, focus }),
    suggestions,
  );
}

/**
 * @param {Page} page
 * @param {Options} address
 */
export function filterBar(page, address) {
  const filters = filtersOf(page, address);
  const names = [...page.filters, ...(page.defaultDays ? WINDOW_OPTIONS : [])];
  return (
    names.length > 0 &&
    element(
      'div',
      { class: 'filters', role: 'group', 'aria-label': 'Filters' },
      ...(page.defaultDays ? windowFields(filters) : []),
      ...page.filters.map((name) => nameField(name, filters, page.unfiltered)),
      names.some((name) => address[name]) &&
        button('Clear filters', () => changeOptions(cleared(names)), { class: 'button bare' }),
    )
  );
}
