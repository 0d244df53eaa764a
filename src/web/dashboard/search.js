// The search box: users and groups as you type, and jobs once you pause.
/** @import {Row} from './types.js' */
import { addressOfSubject, go } from './address.js';
import { ask } from './api.js';
import { element, refill } from './dom.js';
import { knownNames } from './names.js';

/** @type {Record<string, string>} */
const KINDS = { user: 'User', account: 'Group', job: 'Job' };
const MOST_NAMES = 6;
const PAUSE_MS = 250;
const JOB_DAYS = '90';

/**
 * @param {string} text
 * @param {number} [mostAgeMs]
 */
async function matchingNames(text, mostAgeMs) {
  const at = (/** @type {Row} */ { name }) => String(name).toLowerCase().indexOf(text.toLowerCase());
  const matches = (await knownNames(mostAgeMs)).filter((row) => String(row.kind) in KINDS && at(row) >= 0);
  const rank = (/** @type {Row} */ row) => (row.name === text ? -1 : Math.min(at(row), 1));
  return matches.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_NAMES);
}

/**
 * Whatever looks like a job's id is offered at once, however old the job is.
 * @param {string} text
 * @returns {Row[]}
 */
const asJobId = (text) => (/^\d+([_.+]\d+)?$/.test(text) ? [{ kind: 'job', name: text, detail: null }] : []);

/**
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function matchingJobs(text, signal) {
  await new Promise((done) => setTimeout(done, PAUSE_MS));
  const query = { view: 'search', options: { text, kind: 'jobs', snapshot: '', 'days-back': JOB_DAYS } };
  return (await ask(query, signal)).doc.tables.matches;
}

export function searchBox() {
  const list = element('div', {
    id: 'found',
    role: 'listbox',
    'aria-label': 'Matches',
    hidden: true,
    mousedown: (event) => event.preventDefault(),
    click: () => finish(),
  });
  const input = element('input', {
    type: 'search',
    role: 'combobox',
    placeholder: 'Find a user, group or job',
    'aria-label': 'Find a user, group or job',
    'aria-controls': list.id,
    'aria-expanded': 'false',
    'aria-keyshortcuts': '/',
    autocomplete: 'off',
    spellcheck: 'false',
    focus: () => knownNames(),
    input: () => find(),
    blur: () => close(),
    keydown: (event) => press(event),
  });
  let searching = new AbortController();
  let active = 0;
  const options = () => [...list.querySelectorAll('a')];

  /** @param {number} index */
  function activate(index) {
    active = (index + options().length) % options().length || 0;
    options().forEach((option, at) => option.setAttribute('aria-selected', String(at === active)));
    input.setAttribute('aria-activedescendant', options()[active]?.id ?? '');
    options()[active]?.scrollIntoView({ block: 'nearest' });
  }

  /**
   * @param {Row[]} rows
   * @param {string} otherwise
   */
  function show(rows, otherwise) {
    const links = rows.map(({ kind, name, detail }, index) =>
      element(
        'a',
        {
          id: `found-${index}`,
          role: 'option',
          tabindex: '-1',
          href: addressOfSubject(String(kind), String(name)),
        },
        element('span', { class: 'badge plain' }, KINDS[String(kind)]),
        element('b', {}, String(name)),
        element('span', { class: 'quiet' }, String(detail ?? '')),
      ),
    );
    refill(list, ...links, !rows.length && element('p', { class: 'quiet' }, otherwise));
    list.hidden = false;
    input.setAttribute('aria-expanded', 'true');
    activate(active);
  }

  function close() {
    searching.abort();
    list.hidden = true;
    input.setAttribute('aria-expanded', 'false');
  }

  function finish() {
    input.value = '';
    close();
  }

  async function find() {
    const text = input.value.trim();
    searching.abort();
    if (!text) return close();
    const { signal } = (searching = new AbortController());
    active = 0;
    show(asJobId(text), 'Searching…');
    let names = [...asJobId(text), ...(await matchingNames(text))];
    if (signal.aborted) return;
    show(names, 'Searching…');
    try {
      const jobs = await matchingJobs(text, signal);
      // Someone may have arrived since the names were read.
      if (!names.some(({ name }) => name === text))
        names = [...asJobId(text), ...(await matchingNames(text, PAUSE_MS))];
      if (signal.aborted) return;
      const isExact = (/** @type {Row} */ { kind, name }) => kind === 'job' && name === text;
      const first = names.map((row) => (isExact(row) && jobs.find(isExact)) || row);
      show([...first, ...jobs.filter((job) => !first.includes(job))], 'Nothing matches.');
    } catch (error) {
      if (!signal.aborted) show(names, error instanceof Error ? error.message : 'The search failed.');
    }
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const address = !list.hidden && options()[active]?.getAttribute('href');
    if (event.key === 'Escape') {
      close();
    } else if (event.key === 'Enter' && address) {
      finish();
      go(address);
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault();
      activate(active + (event.key === 'ArrowDown' ? 1 : -1));
    }
  }

  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.focus();
  });
  return element('div', { class: 'search', role: 'search' }, input, list);
}
