// The page of one node.
/** @import {Page} from '../types.js' */
import { viewPanel } from '../panel.js';
import { scopeNotice } from '../states.js';
import { about, titled } from './subjects.js';

/** @type {Page} */
export const nodePage = {
  path: 'node',
  title: titled('Node', 'node'),
  lead: 'Its jobs, how full it has been, and its outages',
  filters: [],
  defaultDays: 14,
  draw: about('node', (visit, name) => [
    scopeNotice(visit.session),
    viewPanel(visit, {
      title: 'Now and before',
      view: 'node',
      options: { name },
      look: { tables: { hide: ['node_list', 'kind', 'qos'] } },
    }),
  ]),
};
