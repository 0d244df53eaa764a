// The names of users, accounts, partitions and GPU types, fetched once when first wanted.
/** @import {Row} from './types.js' */
import { ask } from './api.js';

/** @type {Promise<Row[]> | undefined} */
let names;

/** Suggestions are a nicety, so a failure gives none, and the next call tries again. */
export function knownNames() {
  names ??= ask({ view: 'search', options: { kind: 'names' } }).then(
    ({ doc }) => doc.tables.matches,
    () => {
      names = undefined;
      return [];
    },
  );
  return names;
}
