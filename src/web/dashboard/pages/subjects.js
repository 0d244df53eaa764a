// The pages of one group and one user.
/** @import {Options, Page, Visit} from '../types.js' */
import { pick, WINDOW_OPTIONS } from '../address.js';
import { ask, download, queryFor } from '../api.js';
import { button, element } from '../dom.js';
import { count } from '../format.js';
import { tile, viewPanel } from '../panel.js';
import { empty, failure, limitNotice, load } from '../states.js';

/**
 * Draws the page with its subject among the filters, or says that it has none.
 * @param {string} option
 * @param {(visit: Visit, name: string) => ReturnType<Page['draw']>} draw
 * @returns {Page['draw']}
 */
export const about = (option, draw) => (visit) => {
  const name = visit.address[option];
  if (!name) return [empty('The address names nobody. The search box finds users, groups and jobs.')];
  return draw({ ...visit, filters: { ...visit.filters, [option]: name } }, name);
};

/** @param {Visit} visit */
export function totals({ filters, signal }) {
  const place = element('div', { class: 'tiles' });
  load(place, signal, async () => {
    const [sums] = (await ask(queryFor('report/usage', filters, { table: 'totals' }), signal)).doc.tables
      .totals;
    return [
      tile('Jobs', count(sums.jobs), 'of every state, in the window'),
      tile('GPU hours', count(sums.gpu_hours), 'allocated, in the window'),
      tile('CPU hours', count(sums.cpu_hours), 'allocated, in the window'),
      typeof sums.cost === 'number' && tile('Cost', count(sums.cost), 'at the site’s prices'),
    ];
  });
  return place;
}

/**
 * @param {Visit} visit
 * @param {string} hidden The column that would only repeat the page's title.
 */
function queuePanel(visit, hidden) {
  const filters = Object.fromEntries(
    Object.entries(visit.filters).filter(([name]) => !WINDOW_OPTIONS.includes(name)),
  );
  return (
    visit.session.live &&
    viewPanel(
      { ...visit, filters },
      { title: 'In the queue now', view: 'jobs', look: { tables: { hide: [hidden] } } },
    )
  );
}

/**
 * It appears only where there is a budget.
 * @param {Visit} visit
 * @param {string} title
 * @param {import('../document.js').Look} [look]
 */
export function budgetPanel(visit, title, look) {
  const filters = pick(visit.filters, ['account']);
  const made = viewPanel(
    { ...visit, filters },
    {
      title,
      view: 'budget',
      look,
      options: { 'if-any': 'true' },
      onAnswer: ({ doc }) => void (made.hidden = !doc.tables.budgets?.length),
    },
  );
  return made;
}

/**
 * @param {string} kind
 * @param {string} option
 */
export const titled = (kind, option) => (/** @type {Options} */ address) =>
  `${kind} ${address[option] ?? ''}`.trim();

/** @type {Page} */
export const groupPage = {
  path: 'group',
  title: titled('Group', 'account'),
  lead: 'What its members hold, have used and could save',
  filters: ['user', 'partition', 'gpu-type'],
  defaultDays: 30,
  draw: about('account', (visit, account) => {
    const { role, accounts } = visit.session;
    if (role !== 'staff' && !accounts.includes(account)) {
      return [limitNotice('Only staff and its PI see this group’s history.'), queuePanel(visit, 'account')];
    }
    const save = () =>
      download(queryFor('report/pi', visit.filters), 'html').catch((error) =>
        visit.aside.append(failure(error)),
      );
    visit.aside.append(button('Download the PI report', save));
    return [
      totals(visit),
      queuePanel(visit, 'account'),
      budgetPanel(visit, 'Budget'),
      viewPanel(visit, { title: 'Use by member', view: 'report/pi' }),
      viewPanel(visit, { title: 'Findings', view: 'waste', look: { tables: { hide: ['account'] } } }),
    ];
  }),
};

/** @type {Page} */
export const userPage = {
  path: 'user',
  title: titled('User', 'user'),
  lead: 'What they hold, have used and could save',
  filters: ['account', 'partition', 'gpu-type'],
  defaultDays: 30,
  draw: about('user', (visit, user) => {
    const { role, user: viewer } = visit.session;
    const isOther = role !== 'staff' && user !== viewer;
    if (isOther && role === 'user')
      return [limitNotice('You see only your own history.'), queuePanel(visit, 'user')];
    return [
      isOther && limitNotice('Of their history, you see only what is charged to your groups.'),
      totals(visit),
      queuePanel(visit, 'user'),
      viewPanel(visit, { title: 'Findings', view: 'waste', look: { tables: { hide: ['user'] } } }),
      viewPanel(visit, { title: 'Jobs', view: 'jobs', look: { tables: { hide: ['user'], state: 'past' } } }),
      viewPanel(visit, { title: 'Outcomes', view: 'report/outcomes' }),
    ];
  }),
};
