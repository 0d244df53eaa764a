// The viewer's own page.
/** @import {Page, Visit} from '../types.js' */
import { addressOf } from '../address.js';
import { element } from '../dom.js';
import { keepPanelsFresh } from '../freshness.js';
import { viewPanel } from '../panel.js';
import { budgetPanel, totals } from './subjects.js';

/** @param {Visit} visit */
function draw(visit) {
  const { user, accounts, live } = visit.session;
  const own = { ...visit, filters: { ...visit.filters, user: String(user) } };
  const now = { ...visit, filters: { user: String(user) } };
  const look = { tables: { hide: ['user'] } };
  const fresh = live
    ? [
        viewPanel(now, {
          title: 'My jobs now',
          view: 'jobs',
          look: { tables: { hide: ['user', 'account', 'qos', 'kind', 'reason', 'partition', 'nodes'] } },
        }),
        viewPanel(now, {
          title: 'Why they wait',
          view: 'why',
          options: { 'all-users': 'true' },
          look: { ...look, only: ['reasons'] },
        }),
        viewPanel(now, { title: 'My fair share', view: 'fairshare', options: { 'if-any': 'true' }, look }),
      ]
    : [];
  visit.aside.append(
    ...accounts.map((account) =>
      element('a', { href: addressOf('group', { account }) }, `My group: ${account}`),
    ),
  );
  return [
    live && keepPanelsFresh(visit, fresh),
    totals(own),
    ...fresh,
    budgetPanel({ ...visit, filters: {} }, 'My budget', { only: ['budgets'] }),
    viewPanel(own, { title: 'Advice', view: 'waste', look }),
    viewPanel(own, {
      title: 'My jobs in the window',
      view: 'jobs',
      look: { tables: { hide: ['user'], state: 'past' } },
    }),
  ];
}

/** @type {Page} */
export const myPage = {
  path: 'me',
  label: 'My page',
  isFor: ({ user }) => Boolean(user),
  title: () => 'My page',
  lead: 'Your jobs, your share of the cluster, and what you could change',
  filters: [],
  defaultDays: 30,
  draw,
};
