// The only module that talks to the server.
/** @import {Answer, Options, Parameter, Query, Session} from './types.js' */
import { save } from './dom.js';
import { token } from './token.js';

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {Record<string, {get: {parameters?: Parameter[]}}>} */
let operations = {};

/**
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
async function send({ view, options }, signal) {
  const search = String(new URLSearchParams(options));
  const headers = token() ? { Authorization: `Bearer ${token()}` } : undefined;
  const response = await fetch(`api/v1/${view}${search && '?'}${search}`, { headers, signal }).catch(() => {
    throw new ApiError(0, 'the server does not answer; it may have stopped, or the tunnel may be down');
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event('signedout'));
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error?.message ?? `the server answered ${response.status}`);
}

/** @returns {Promise<Session>} */
export async function openSession() {
  const read = async (/** @type {string} */ view) => (await send({ view, options: {} })).json();
  const [session, description] = await Promise.all([read('session'), read('openapi.json')]);
  operations = description.paths;
  return session;
}

/** @param {string} view */
export const parametersOf = (view) => operations[`/${view}`]?.get.parameters ?? [];

/**
 * A query with those of the filters that the view takes, and then its own options.
 * @param {string} view
 * @param {Options} filters
 * @param {Options} [options]
 * @returns {Query}
 */
export function queryFor(view, filters, options = {}) {
  const taken = Object.entries(filters).filter(([name]) =>
    parametersOf(view).some((known) => known.name === name),
  );
  return { view, options: { ...Object.fromEntries(taken), ...options } };
}

/**
 * @param {Query} query
 * @param {Options} more
 * @returns {Query}
 */
export const withOptions = ({ view, options }, more) => ({ view, options: { ...options, ...more } });

/**
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export async function ask(query, signal) {
  const response = await send(query, signal);
  if (response.status === 204) throw new ApiError(204, 'there is none');
  const counts = (response.headers.get('Muster-Rows') ?? '').split(', ').map((entry) => entry.split('='));
  const age = response.headers.get('Muster-Snapshot-Age');
  return {
    doc: await response.json(),
    rowCounts: new Map(counts.map(([name, count]) => [name, Number(count)])),
    ageSeconds: age === null ? null : Number(age),
    isOld: response.headers.has('Muster-Snapshot-Old'),
  };
}

/**
 * @param {Query} query
 * @param {string} format
 */
export async function download(query, format) {
  const response = await send(withOptions(query, { format }));
  const parts = new Set(['muster', ...query.view.split('/'), query.options.table].filter(Boolean));
  save(await response.blob(), `${[...parts].join('-')}.${format}`);
}
