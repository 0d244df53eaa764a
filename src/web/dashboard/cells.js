// One value of a table, as an element: linked, badged or marked as its column calls for.
/** @import {Cell, Column, Row} from './types.js' */
import { addressOfSubject } from './address.js';
import { element } from './dom.js';
import { cellText, heading, inPageWords, inWords, isNumeric } from './format.js';
import { command } from './handover.js';

/** The kind of page that a column's names lead to. @type {Record<string, string>} */
const SUBJECTS = {
  user: 'user',
  account: 'account',
  accounts: 'account',
  id: 'job',
  job: 'job',
  node: 'node',
};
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
  element(
    'a',
    {
      href: addressOfSubject(kind, name),
      'data-key': `${kind} ${name}`,
      'data-subject': kind,
      'data-name': name,
    },
    name,
  );

/**
 * How full a cap is.
 * @param {number} percent
 * @param {string} text
 */
function gauge(percent, text) {
  const [tone, word] =
    percent >= 100 ? ['bad', 'full · '] : percent >= NEAR_CAP_PCT ? ['warn', 'near · '] : ['busy', ''];
  const filled = element('i');
  filled.style.width = `${Math.min(percent, 100)}%`;
  return element(
    'span',
    {
      class: `gauge ${tone}`,
      role: 'meter',
      'aria-valuenow': String(Math.min(percent, 100)),
      'aria-label': `${word}${text}`,
    },
    `${word}${text}`,
    element('span', {}, filled),
  );
}

/**
 * @param {Column} column
 * @param {Row} row
 * @returns {(Node | string)[]}
 */
function content(column, row) {
  const value = row[column.name];
  const text = cellText(column, value);
  const subject = Object.hasOwn(SUBJECTS, column.name) && SUBJECTS[column.name];
  if (value === null) return [element('span', { class: 'quiet' }, text)];
  if (subject && column.type === 'text') {
    const names = column.name === 'accounts' ? text.split(/, ?/) : [text];
    return names.flatMap((name) => [', ', subjectLink(subject, name)]).slice(1);
  }
  if (['option', 'command'].includes(column.name)) return [command(text)];
  if (column.name === 'explanation') {
    const typed = typeof row.command === 'string' && text.endsWith(row.command) ? row.command : '';
    return [inPageWords(text.slice(0, text.length - typed.length)), ...(typed ? [command(typed)] : [])];
  }
  if (column.name === 'resource') return [inWords(text)];
  if (LISTS.includes(column.name)) return [text.replace(/,(?! )/g, ', ')];
  if (['state', 'cause'].includes(column.name)) return [badge(text)];
  if (column.alert) return [gauge(Number(value), text)];
  return [value === 0 ? element('span', { class: 'quiet' }, text) : text];
}

/** @param {Cell} value */
const isLong = (value) => typeof value === 'string' && value.length > LONG_TEXT;

/**
 * @param {Column} column
 * @param {Row} row
 */
export const tableCell = (column, row) =>
  element(
    'td',
    { class: isNumeric(column) ? 'number' : isLong(row[column.name]) && 'prose' },
    ...content(column, row),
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
        element('dd', {}, ...content(column, row)),
      ),
    ),
  );
