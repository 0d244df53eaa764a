// The page of one job.
/** @import {Answer, Page, Row, Visit} from '../types.js' */
import { ApiError } from '../api.js';
import { badge, subjectLink } from '../cells.js';
import { element, patch } from '../dom.js';
import { count } from '../format.js';
import { keepPanelsFresh } from '../freshness.js';
import { tile, viewPanel } from '../panel.js';
import { limitNotice } from '../states.js';
import { about, titled } from './subjects.js';

const SHARES = [
  ['cpu_pct', 'CPU use', 'of its cores, on average'],
  ['mem_pct', 'Memory use', 'of its memory, at the peak'],
  ['gpu_pct', 'GPU use', 'of its GPUs, on average'],
  ['gpu_mem_pct', 'GPU memory use', 'of their memory, at the peak'],
];

/** @param {Row} job */
const measuredShares = (job) =>
  SHARES.filter(([name]) => typeof job[name] === 'number').map(([name, label, remark]) =>
    tile(label, `${count(job[name])}%`, remark),
  );

/** @param {Row} job */
const owners = ({ state, user, account }) => [
  typeof state === 'string' && badge(state),
  typeof user === 'string' && element('span', {}, 'User ', subjectLink('user', user)),
  typeof account === 'string' && element('span', {}, 'Group ', subjectLink('account', account)),
];

/** @param {Record<string, Row[]>} tables */
function verdict({ jobs: [job], advice }) {
  if (advice.length || job.state !== 'COMPLETED') return null;
  return element(
    'p',
    { class: 'verdict' },
    measuredShares(job).length
      ? 'Nothing needs changing: what was measured fits what it asked for.'
      : 'Its use was not measured, so there is no advice.',
  );
}

/**
 * @param {Visit} visit
 * @param {string} id
 */
function draw(visit, id) {
  const { role, user, accounts, live } = visit.session;
  const [shares, whose, trouble, waiting, tasks] = ['tiles', 'aside', '', '', ''].map((name) =>
    element('div', { class: `${name} optional` }),
  );
  const onlyOwn = `You see the use of your own jobs only${accounts.length ? ', and of your group’s' : ''}.`;
  const timelines = viewPanel(visit, {
    title: 'Timelines',
    view: 'plot',
    options: { jobid: id, 'if-any': 'true' },
    look: { chartsFirst: true },
  });
  /** @type {{renew: () => Promise<unknown>}[]} */
  const changing = [timelines];

  /** @param {Answer} answer */
  const onAnswer = ({ doc: { tables } }) => {
    const { jobs, runs } = tables;
    const isHidden =
      role !== 'staff' && jobs.some((job) => job.user !== user && !accounts.includes(String(job.account)));
    const isArray = jobs.some((job) => Number(job.tasks) > 1);
    const isOver = [...jobs, ...runs].every(({ state }) => !['PENDING', 'RUNNING'].includes(String(state)));
    if (jobs.length === 1) {
      patch(whose, ...owners(jobs[0]));
      patch(shares, ...measuredShares(jobs[0]));
    }
    if (
      live &&
      !waiting.hasChildNodes() &&
      !isOver &&
      (isArray || jobs.some(({ state }) => state === 'PENDING'))
    ) {
      const why = viewPanel(visit, {
        title: 'Why it waits',
        view: 'why',
        options: { job: id, 'if-any': 'true' },
      });
      waiting.append(why);
      changing.push(why);
    }
    if (isArray && !tasks.hasChildNodes()) {
      const list = viewPanel(visit, {
        title: 'Tasks',
        view: 'job',
        options: { id },
        look: { only: ['runs'], tables: { state: 'tasks' } },
      });
      tasks.append(list);
      changing.push(list);
    }
    if (live && !isOver && !trouble.hasChildNodes()) trouble.append(keepPanelsFresh(visit, changing));
    return [isHidden ? limitNotice(onlyOwn) : jobs.length === 1 && verdict(tables)];
  };
  const onFailure = (/** @type {unknown} */ error) =>
    role !== 'staff' &&
    error instanceof ApiError &&
    error.status === 404 &&
    limitNotice(`No job ${id} is among those that you may see. ${onlyOwn}`);
  const summary = viewPanel(visit, { title: 'Summary', view: 'job', options: { id }, onAnswer, onFailure });

  changing.push(summary);
  visit.aside.append(whose);
  return [trouble, shares, summary, waiting, tasks, timelines];
}

/** @type {Page} */
export const jobPage = {
  path: 'job',
  title: titled('Job', 'id'),
  lead: 'What it asked for, and what it used',
  filters: [],
  draw: about('id', draw),
};
