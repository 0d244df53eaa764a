// One value of a table, as an element: linked, badged or marked as its column calls for.
/** @import {Cell, Column, Row} from './types.js' */
import { addressOfSubject } from './address.js';
import { element } from './dom.js';
import { cellText, heading, isNumeric } from './format.js';

/** The kind of page that a column's names lead to. @type {Record<string, string>} */
const SUBJECTS = { user: 'user', account: 'account', accounts: 'account', id: 'job', job: 'job' };
const LISTS = ['gpu_type', 'gpu_types', 'gpu_types_pending', 'partitions', 'qos'];
const LONG_TEXT = 40;
const NEAR_CAP_PCT = 80;

/** @type {[RegExp, string][]} */
const TONES = [
  [/FAIL|DOWN|DRAIN|OUT_OF|TIMEOUT|impossible/, 'bad'],
  [/PENDING|SUSPENDED|REQUEUED|PREEMPTED|limit|hardware/, 'warn'],
  [/RUNNING|MIXED|ALLOCATED|priority/, 'busy'],
  [/COMPLETED|IDLE|^UP$/, 'good'],
];

/** @param {string} word */
export function badge(word) {
  const tone = TONES.find(([pattern]) => pattern.test(word))?.[1] ?? 'plain';
  return element('span', { class: `badge ${tone}` }, word.toLowerCase().replaceAll('_', ' '));
}

/**
 * @param {string} kind
 * @param {string} name
 */
export const subjectLink = (kind, name) =>
  element('a', { href: addressOfSubject(kind, name), 'data-key': `${kind} ${name}` }, name);

/**
 * @param {Column} column
 * @param {Cell} value
 * @returns {(Node | string)[]}
 */
function content(column, value) {
  const text = cellText(column, value);
  const subject = Object.hasOwn(SUBJECTS, column.name) && SUBJECTS[column.name];
  if (value === null) return [element('span', { class: 'quiet' }, text)];
  if (subject && column.type === 'text') {
    const names = column.name === 'accounts' ? text.split(/, ?/) : [text];
    return names.flatMap((name) => [', ', subjectLink(subject, name)]).slice(1);
  }
  if (['option', 'command'].includes(column.name)) return [element('code', {}, text)];
  if (LISTS.includes(column.name)) return [text.replace(/,(?! )/g, ', ')];
  if (['state', 'cause'].includes(column.name)) return [badge(text)];
  if (column.alert && Number(value) >= NEAR_CAP_PCT) {
    const isFull = Number(value) >= 100;
    return [
      element('span', { class: `badge ${isFull ? 'bad' : 'warn'}` }, `${isFull ? 'full' : 'near'} · ${text}`),
    ];
  }
  return [value === 0 ? element('span', { class: 'quiet' }, text) : text];
}

/** @param {Cell} value */
const isLong = (value) => typeof value === 'string' && value.length > LONG_TEXT;

/**
 * @param {Column} column
 * @param {Cell} value
 */
export const tableCell = (column, value) =>
  element(
    'td',
    { class: isNumeric(column) ? 'number' : isLong(value) && 'prose' },
    ...content(column, value),
  );

/**
 * A row as a card of names and values.
 * @param {Column[]} columns
 * @param {Row} row
 */
export const card = (columns, row) =>
  element(
    'dl',
    { class: 'facts' },
    ...columns.map((column) =>
      element(
        'div',
        { class: isLong(row[column.name]) && 'wide' },
        element('dt', { title: column.help }, heading(column)),
        element('dd', {}, ...content(column, row[column.name])),
      ),
    ),
  );
