// The only module that talks to the server.
/** @import {Answer, Options, Parameter, Query, Session} from './types.js' */
import { currentOptions, FILTER_OPTIONS, WINDOW_OPTIONS } from './address.js';
import { fileName, save } from './handover.js';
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

/** The number of the snapshot that the page shows, or "". */
let heldSnapshot = '';

/**
 * Until the visit ends, every question without a `snapshot` of its own is about that one.
 * @param {string} snapshot
 * @param {AbortSignal} signal
 */
export function holdSnapshot(snapshot, signal) {
  if (signal.aborted) return;
  if (!heldSnapshot) signal.addEventListener('abort', () => (heldSnapshot = ''));
  heldSnapshot = snapshot;
}

/** @param {Response} response */
async function failureOf(response) {
  const body = await response.json().catch(() => null);
  const status = `${response.status} ${response.statusText}`.trim();
  return new ApiError(
    response.status,
    body?.error?.message ?? `the proxy in front of muster answered ${status}`,
  );
}

/**
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
async function send({ view, options }, signal) {
  const given = Object.entries({ snapshot: heldSnapshot, ...options }).filter(([, value]) => value);
  const search = String(new URLSearchParams(given));
  // A header cannot hold every character, and no token has any but these.
  const headers = token() ? { Authorization: `Bearer ${token()?.replace(/[^!-~]/g, '?')}` } : undefined;
  const response = await fetch(`api/v1/${view}${search && '?'}${search}`, { headers, signal }).catch(() => {
    throw new ApiError(0, 'the server does not answer; it may have stopped, or the tunnel may be down');
  });
  const [asked, got] = [new URLSearchParams(search).get('snapshot'), response.headers.get('Muster-Snapshot')];
  if (got && asked === heldSnapshot && got !== asked) dispatchEvent(new Event('snapshotgone'));
  if (response.ok) return response;
  const error = await failureOf(response);
  if (response.status === 401) dispatchEvent(new CustomEvent('signedout', { detail: error.message }));
  throw error;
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
    snapshot: response.headers.get('Muster-Snapshot') ?? '',
    isOld: response.headers.has('Muster-Snapshot-Old'),
  };
}

/** The URL's options when the page was last drawn. */
let drawnOptions = currentOptions();
addEventListener('popstate', () => (drawnOptions = currentOptions()));

/**
 * A filter that was typed just before the click counts, although the page does not show it yet.
 * @param {Query} query
 * @param {string} format
 * @param {string} [window] The span of time that it covers, in words.
 */
export async function download(query, format, window) {
  const typed = [...FILTER_OPTIONS, ...WINDOW_OPTIONS]
    .filter((name) => currentOptions()[name] !== drawnOptions[name])
    .map((name) => [name, currentOptions()[name] ?? '']);
  const { options } = queryFor(query.view, Object.fromEntries(typed), { format });
  const name = fileName([...query.view.split('/'), query.options.table], window, format);
  save(await (await send(withOptions(query, options))).blob(), name);
}
