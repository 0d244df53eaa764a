// The fields that choose a page's window of time.
/** @import {Options} from './types.js' */
import { changeOptions, currentOptions, WINDOW_OPTIONS } from './address.js';
import { button, element, field, select } from './dom.js';
import { optionField } from './fields.js';
import { moment } from './format.js';

const USUAL_DAYS = [1, 7, 14, 30, 60, 90, 365];
const DAY_MS = 86_400_000;
/** The calendar's periods, by their months. */
const PERIODS = { 'Last month': 1, 'Last quarter': 3, 'Last year': 12 };

/** @param {number} time */
const dateOf = (time) => moment(time).slice(0, 10);

/**
 * The last whole period of so many months.
 * @param {number} months
 * @param {number} now
 */
function period(months, now) {
  const today = new Date(now);
  const first = today.getMonth() - (today.getMonth() % months);
  const [since, until] = [first - months, first].map((month) =>
    dateOf(new Date(today.getFullYear(), month).getTime()),
  );
  return { since, until };
}

/**
 * @param {'since' | 'until'} name
 * @param {string} text
 */
function checkDate(name, text) {
  const date = text.slice(0, 10);
  const { since, until } = Object.assign(currentOptions(), { [name]: text });
  if (!/^\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):[0-5]\d)?$/.test(text)) return 'Type a date like 2026-03-01.';
  if (!new Date(date).toJSON()?.startsWith(date)) return 'There is no such day.';
  return since && until && since >= until ? 'From must be earlier than Before.' : '';
}

/**
 * Typing a date is quicker in a plain box, so the browser's calendar opens beside one.
 * @param {string} label
 * @param {'since' | 'until'} name
 * @param {Options} filters
 */
function dateField(label, name, filters) {
  const boxOf = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (/** @type {Element} */ (target).closest('.checked'));
  const change = (/** @type {Event & {target: HTMLInputElement}} */ event) => {
    const input = /** @type {HTMLInputElement} */ (boxOf(event).querySelector('input'));
    input.value = event.target.value;
    input.dispatchEvent(new Event('change'));
  };
  const open = (/** @type {Event} */ event) =>
    /** @type {HTMLInputElement} */ (boxOf(event).querySelector('[type=date]')).showPicker();
  return optionField(label, name, filters[name], {
    attributes: { placeholder: 'YYYY-MM-DD' },
    check: (text) => checkDate(name, text),
    options: (text) => ({ [name]: text, 'days-back': '', all: '' }),
    beside: [
      button('', open, {
        class: 'calendar',
        tabindex: '-1',
        'aria-label': `Calendar for the ${name === 'since' ? 'start' : 'end'}`,
      }),
      element('input', {
        type: 'date',
        tabindex: '-1',
        'aria-hidden': 'true',
        value: filters[name]?.slice(0, 10),
        change,
      }),
    ],
  });
}

/**
 * @param {Options} filters
 * @param {number} now The server's time, in milliseconds.
 */
export function windowFields(filters, now) {
  const hasDates = Boolean(filters.since ?? filters.until);
  const periods = Object.fromEntries(
    Object.entries(PERIODS).map(([name, months]) => [name, period(months, now)]),
  );
  const named = Object.keys(periods).find(
    (name) => periods[name].since === filters.since && periods[name].until === filters.until,
  );
  const chosen = hasDates ? (named ?? 'dates') : filters.all ? 'all' : filters['days-back'];
  const days = [...new Set([...USUAL_DAYS, Number(chosen) || 1])].sort((a, b) => a - b);
  /** @type {[string, string][]} */
  const choices = [
    ...days.map(
      (n) => /** @type {[string, string]} */ ([String(n), n === 1 ? 'Last 24 hours' : `Last ${n} days`]),
    ),
    ...Object.keys(periods).map((name) => /** @type {[string, string]} */ ([name, name])),
    ['all', 'All history'],
    ['dates', 'Between dates'],
  ];
  const choose = (/** @type {string} */ value) => {
    const since = filters.since ?? dateOf(now - (Number(chosen) || 30) * DAY_MS);
    /** @type {Record<string, Options>} */
    const special = { ...periods, all: { all: 'true' }, dates: { since } };
    const none = Object.fromEntries(WINDOW_OPTIONS.map((name) => [name, '']));
    changeOptions({ ...none, ...(special[value] ?? { 'days-back': value }) });
  };
  return [
    field('Window', select('window', choices, chosen, choose)),
    hasDates && dateField('From', 'since', filters),
    hasDates && dateField('Before', 'until', filters),
  ];
}
