// The names of users, accounts, partitions and GPU types, for suggestions.
/** @import {Row} from './types.js' */
import { ask } from './api.js';

/** People arrive while a tab stays open. */
const KEEP_MS = 30_000;

/** @type {Promise<Row[]>} */
let names = Promise.resolve([]);
let askedAtMs = -Infinity;

/**
 * Suggestions are a nicety, so a failure gives none, and the next call tries again.
 * @param {number} [mostAgeMs]
 */
export function knownNames(mostAgeMs = KEEP_MS) {
  if (Date.now() - askedAtMs < mostAgeMs) return names;
  askedAtMs = Date.now();
  names = ask({ view: 'search', options: { kind: 'names', snapshot: '' } }).then(
    ({ doc }) => doc.tables.matches,
    () => {
      askedAtMs = -Infinity;
      return [];
    },
  );
  return names;
}

/**
 * How many letters must be added, dropped or changed to turn one into the other.
 * @param {string} a
 * @param {string} b
 */
function distance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + Number(a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}

/**
 * @param {string} typed
 * @param {string[]} known
 */
export function nearestName(typed, known) {
  const apart = known.map((name) => distance(typed.toLowerCase(), name.toLowerCase()));
  const least = apart.reduce((a, b) => Math.min(a, b), Infinity);
  return least <= (typed.length > 3 ? 2 : 1) ? known[apart.indexOf(least)] : undefined;
}
