// Figures and names as people read them. Unknown is a dash, never zero.
/** @import {Cell, Column} from './types.js' */

export const UNKNOWN = '–';

/** @type {Record<string, string>} */
const WORDS = {
  account: 'group',
  accounts: 'groups',
  std: 'standard deviation',
  p25: 'lower quartile',
  p75: 'upper quartile',

  q1: 'lower quartile',
  q3: 'upper quartile',
  p90: '90th percentile',
  cpi: 'CPI',
  cpu: 'CPU',
  cpus: 'CPUs',
  gpu: 'GPU',
  gpus: 'GPUs',
  gflops: 'GFLOPS',
  gb: 'GB',
  gbs: 'GB/s',
  gib: 'GiB',
  id: 'ID',
  kwh: 'kWh',
  mem: 'memory',
  mig: 'MIG',
  pct: '%',
  qos: 'QoS',
  req: 'requested',
  vram: 'VRAM',
  w: '(W)',
};

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * "gpu_hours" gives "GPU hours".
 * @param {string} name
 */
export const inWords = (name) =>
  capitalised(
    name
      .split(/[-_]/)
      .map((word) => WORDS[word] ?? word)
      .join(' '),
  );

const STATES =
  /\b(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PENDING|PREEMPTED|REQUEUED|RUNNING|SUSPENDED|TIMEOUT)\b/g;

/**
 * The server speaks the command line's language, and the scheduler's.
 * @param {string} text
 */
export const inPageWords = (text) =>
  text
    .replace(/(?<![-\w'=/.])account(s?)(?![-\w'=])/g, 'group$1')
    .replace(/(?<![-\w'=/.])Account(s?)(?![-\w'=])/g, 'Group$1')
    .replace(/\b(a)n group/gi, '$1 group')
    .replace(STATES, (state) => state.toLowerCase().replaceAll('_', ' '));

/**
 * A label of a chart. It may as well be someone's name, so only states and columns' names change.
 * @param {string} name
 */
export const label = (name) =>
  name.match(STATES)?.[0] === name || /^\w*(cpu|gpu|mem)s?_(\w+_)?(hours|pct|gib|held)$/.test(name)
    ? inWords(name.toLowerCase())
    : name;

/**
 * Without a unit that the cells show themselves.
 * @param {Column} column
 */
export function heading({ name, type }) {
  const unit = { bytes: /_bytes$/, seconds: /_s$/, number: /_h$/, percent: /(?<=share)_pct$/ }[type];
  if (name === 'idle') return 'Free'; // as against the GPUs that are held but idle
  return inWords(unit ? name.replace(unit, '') : name);
}

const tenths = new Intl.NumberFormat('en', { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const fourDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });
const significant = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** @param {Cell | undefined} value */
export const count = (value) => (typeof value === 'number' ? whole.format(value) : UNKNOWN);

/**
 * As few digits as a chart needs.
 * @param {number} value
 */
export const brief = (value) => (Math.abs(value) >= 100 ? whole : significant).format(value);

/**
 * @param {number} value
 * @param {Column} column
 */
function real(value, { name, precise }) {
  if (name.endsWith('_h')) return duration(value * 3600);
  return (precise && Math.abs(value) < 100 ? fourDigits : tenths).format(value);
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 0), 5);
  return `${brief(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/**
 * The two largest units: "2d 4h".
 * @param {number} seconds
 */
export function duration(seconds) {
  const total = Math.round(Math.abs(seconds));
  const amounts = [total / 86400, (total / 3600) % 24, (total / 60) % 60, total % 60].map(Math.floor);
  const first = amounts.findIndex(Boolean);
  const parts = amounts.map((amount, index) =>
    amount && index < first + 2 ? `${amount}${'dhms'[index]}` : '',
  );
  return (seconds < 0 ? '-' : '') + (parts.filter(Boolean).join(' ') || '0s');
}

/**
 * In the browser's time zone: "2026-03-01 14:30".
 * @param {string | number} time
 */
export function moment(time) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

/** @type {Record<string, (value: any, column: Column) => string>} */
const BY_TYPE = {
  boolean: (value) => (value ? 'yes' : 'no'),
  bytes: size,
  count,
  number: real,
  percent: (value) => `${tenths.format(value)}%`,
  seconds: duration,
  time: moment,
};

/**
 * @param {Column} column
 * @param {Cell | undefined} value
 */
export const cellText = (column, value) =>
  value === null || value === undefined ? UNKNOWN : (BY_TYPE[column.type] ?? String)(value, column);

/** @param {Column} column */
export const isNumeric = ({ type }) => !['text', 'time', 'boolean'].includes(type);
