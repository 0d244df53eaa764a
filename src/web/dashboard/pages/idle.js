// GPUs that are held, and do nothing now.
/** @import {Page} from '../types.js' */
import { keepPanelsFresh } from '../freshness.js';
import { viewPanel } from '../panel.js';

/** @type {Page} */
export const idlePage = {
  path: 'idle',
  label: 'Idle now',
  needsScheduler: true,
  isFor: ({ role }) => role === 'staff',
  title: () => 'Idle now',
  lead: 'GPUs that are held and do nothing, while their jobs can still be saved',
  filters: ['account', 'user', 'partition', 'gpu-type'],
  draw(visit) {
    const idle = viewPanel(visit, { title: 'Held but idle', view: 'waste', options: { now: 'true' } });
    return [keepPanelsFresh(visit, [idle]), idle];
  },
};
