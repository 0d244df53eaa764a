// The page of one job.
/** @import {Answer, Page, Row, Visit} from '../types.js' */
import { badge, subjectLink } from '../cells.js';
import { element, refill } from '../dom.js';
import { count } from '../format.js';
import { tile, viewPanel } from '../panel.js';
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

/**
 * @param {Visit} visit
 * @param {string} id
 */
function draw(visit, id) {
  const [shares, waiting] = [
    element('div', { class: 'tiles', hidden: true }),
    element('div', { hidden: true }),
  ];
  /** @param {Answer} answer */
  const onAnswer = ({ doc }) => {
    const { jobs } = doc.tables;
    if (jobs.length === 1) {
      refill(visit.aside, ...owners(jobs[0]));
      refill(shares, ...measuredShares(jobs[0]));
    }
    if (visit.session.live && jobs.some(({ state }) => state === 'PENDING')) {
      refill(
        waiting,
        viewPanel(visit, { title: 'Why it waits', view: 'why', options: { job: id, 'if-any': 'true' } }),
      );
    }
    for (const place of [shares, waiting]) place.hidden = !place.hasChildNodes();
  };
  const profile = {
    title: 'Over time',
    view: 'plot',
    options: { jobid: id, 'if-any': 'true' },
    look: { tables: { hide: ['job'] } },
  };
  return [
    shares,
    viewPanel(visit, { title: 'Summary', view: 'job', options: { id }, onAnswer }),
    waiting,
    viewPanel(visit, profile),
  ];
}

/** @type {Page} */
export const jobPage = {
  path: 'job',
  title: titled('Job', 'id'),
  lead: 'What it asked for, and what it used',
  filters: [],
  draw: about('id', draw),
};
