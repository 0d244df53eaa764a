// Who holds what they do not use, and what they would be told.
/** @import {Answer, Options, Page, Query, Row, Visit} from '../types.js' */
import { pick, recordOptions } from '../address.js';
import { ask, queryFor, withOptions } from '../api.js';
import { DocumentView, takeSubtitle } from '../document.js';
import { element, field, refill, select } from '../dom.js';
import { count } from '../format.js';
import { mailPreviews } from '../mail.js';
import { panel, tile } from '../panel.js';
import { load, scopeNotice } from '../states.js';
import { PagedTable } from '../table.js';
import { thresholdPanel } from '../thresholds.js';

/** How many people the mail panel offers. The user filter reaches the rest. */
const MOST_PEOPLE = '200';

/** @param {Row} totals */
const tiles = (totals) =>
  element(
    'div',
    { class: 'tiles' },
    tile('People flagged', count(totals.people), `over ${count(totals.jobs)} jobs, each counted once`),
    tile('GPU hours wasted', count(totals.wasted_gpu_hours), 'held and not used'),
    tile('While others waited', count(totals.contended_gpu_hours), 'GPU hours of those; an estimate'),
  );

/**
 * @param {Row[]} people
 * @param {Options} filters
 * @param {Visit} visit
 */
function mailPanel(people, filters, { address, signal }) {
  const users = [...new Set(people.flatMap(({ user }) => (user ? [String(user)] : [])))];
  const first = users.includes(address.mail) ? address.mail : users[0];
  const body = element('div', {}, mailPreviews({ ...filters, user: first }, signal));
  const choose = (/** @type {string} */ user) => {
    recordOptions({ mail: user });
    refill(body, mailPreviews({ ...filters, user }, signal));
  };
  return panel('Mail preview', [body], {
    subtitle: 'The dashboard sends nothing; “muster outreach --send” does',
    controls: [
      field(
        'For',
        select(
          'mail',
          users.map((user) => [user, user]),
          first,
          choose,
        ),
      ),
    ],
  });
}

/**
 * @param {Query} query
 * @param {Answer} answer
 * @param {AbortSignal} signal
 */
function tablePanels(query, answer, signal) {
  const jobsOf = (/** @type {Row} */ row) => {
    if (!row.user) return null;
    return new PagedTable(withOptions(query, { user: String(row.user) }), 'jobs', signal, {
      hide: ['user', 'account'],
      isInner: true,
    });
  };
  const people = new PagedTable(query, 'people', signal, { open: jobsOf });
  const subtitle = takeSubtitle(answer.doc);
  people.showFirstPage(answer);

  return [
    panel('Flagged users', [people.element], { subtitle: 'Most harm first; open a row to see the jobs' }),
    panel('Findings', new DocumentView(query, signal, { tables: { hide: ['account'] } }).draw(answer), {
      subtitle,
    }),
  ];
}

/** @param {Visit} visit */
function draw(visit) {
  const { address, signal } = visit;
  const filters = { ...visit.filters, ...pick(address, ['rule', 'threshold']) };
  const query = queryFor('waste', filters);
  const results = element('div', { class: 'stack' });
  load(results, signal, async () => {
    const answer = await ask(withOptions(query, { 'page-size': MOST_PEOPLE }), signal);
    const { people, totals } = answer.doc.tables;
    if (!people.length) return [panel('Findings', new DocumentView(query, signal).draw(answer))];
    return [tiles(totals[0]), ...tablePanels(query, answer, signal), mailPanel(people, filters, visit)];
  });
  return [scopeNotice(visit.session), thresholdPanel(visit), results];
}

/** @type {Page} */
export const wastePage = {
  path: 'waste',
  label: 'Waste',
  title: () => 'Waste and outreach',
  lead: 'Who holds what they do not use, and what they would be told',
  filters: ['account', 'user', 'partition', 'gpu-type'],
  defaultDays: 60,
  draw,
};
