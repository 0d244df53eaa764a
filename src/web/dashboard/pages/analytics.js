// The reports on GPUs and on CPUs.
/** @import {Page} from '../types.js' */
import { headlines } from '../headlines.js';
import { viewPanel } from '../panel.js';
import { scopeNotice } from '../states.js';

/** @type {Page} */
export const gpuPage = {
  path: 'gpu',
  label: 'GPU analytics',
  title: () => 'GPU analytics',
  lead: 'How long people wait for GPUs, and how well they use them',
  filters: ['account', 'user', 'partition', 'gpu-type'],
  defaultDays: 30,
  draw: (visit) => [
    scopeNotice(visit.session),
    headlines(visit, ['gpu_hours', 'gpus_held', 'held_pct', 'used_pct']),
    viewPanel(visit, {
      title: 'Utilisation over time',
      view: 'report/utilization',
      look: { chartsFirst: true },
    }),
    viewPanel(visit, { title: 'Waits', view: 'report/waittime', choice: 'by' }),
    viewPanel(visit, { title: 'GPU types', view: 'report/usage', options: { by: 'gpu-type' } }),
    viewPanel(visit, { title: 'GPU memory', view: 'report/memory', choice: 'measure' }),
    viewPanel(visit, { title: 'Efficiency', view: 'report/efficiency', choice: 'by' }),
  ],
};

/** @type {Page} */
export const cpuPage = {
  path: 'cpu',
  label: 'CPU analytics',
  title: () => 'CPU analytics',
  lead: 'Who uses the cores, how long they wait, and how their jobs end',
  filters: ['account', 'user', 'partition'],
  defaultDays: 30,
  draw: (visit) => [
    scopeNotice(visit.session),
    headlines(visit, ['cpu_hours', 'jobs', 'users']),
    viewPanel(visit, { title: 'Use by user', view: 'report/usage', options: { cpu: 'true' } }),
    viewPanel(visit, { title: 'Use by group', view: 'report/groups' }),
    viewPanel(visit, {
      title: 'Waits',
      view: 'report/waittime',
      options: { cpu: 'true', by: 'partition' },
      choice: 'by',
    }),
    viewPanel(visit, { title: 'Outcomes', view: 'report/outcomes', options: { cpu: 'true' } }),
  ],
};

/** @type {Page} */
export const summaryPage = {
  path: 'summary',
  label: 'Summary',
  title: () => 'Summary',
  lead: 'A period beside the one before it',
  filters: ['account', 'partition'],
  defaultDays: 7,
  draw: (visit) => [
    scopeNotice(visit.session),
    viewPanel(visit, {
      title: 'What changed',
      view: 'report/summary',
      look: { tables: { pageSize: 20 } },
    }),
  ],
};
