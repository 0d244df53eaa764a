// Who holds the GPUs, where they are, and who waits.
/** @import {Answer, Cell, Doc, Options, Page, Visit} from '../types.js' */
import { pick } from '../address.js';
import { ask, queryFor, withOptions } from '../api.js';
import { drawNotes } from '../document.js';
import { element, patch } from '../dom.js';
import { count } from '../format.js';
import { keepFresh } from '../freshness.js';
import { capacityBar, gpuMap, mapLegend } from '../gpu_map.js';
import { panel, tile } from '../panel.js';
import { empty, loading } from '../states.js';
import { PagedTable } from '../table.js';

/** More rows than any cluster has types of GPU. */
const SUMMARY_ROWS = '64';

/** @param {Cell} number */
const jobs = (number) => `${count(number)} ${number === 1 ? 'job' : 'jobs'}`;

/**
 * What keeps free GPUs from being used.
 * @param {Doc} doc
 */
function obstacles({ sections }) {
  const bullets = sections.flatMap(({ blocks }) => blocks).filter((block) => 'bullet' in block);
  return element('ul', { class: 'notes' }, ...bullets.map(({ bullet }) => element('li', {}, bullet)));
}

/** @param {Doc} doc */
function tiles({ tables }) {
  const [totals, queue] = [tables.totals?.[0] ?? {}, tables.queue[0]];
  return [
    tile('GPUs held', count(queue.gpus), `of ${count(totals.gpus)}; ${jobs(queue.running)} running`, 'held'),
    tile('Usable now', count(totals.gpus_usable), `of ${count(totals.gpus_free)} free`, 'usable'),
    tile('Waited for', count(queue.gpus_pending), `GPUs; ${jobs(queue.pending)} waiting`, 'awaited'),
    tile(
      'Out of service',
      count(totals.gpus_unavailable),
      'on nodes that are down or drained',
      'unavailable',
    ),
  ];
}

/** @param {Visit} visit */
function draw(visit) {
  const { filters, signal } = visit;
  const who = queryFor('who', filters);
  const [figures, capacity, map] = ['tiles', 'capacities', ''].map((name) =>
    element('div', { class: name }, loading()),
  );
  const [notes, cluster] = [element('div'), element('span', { class: 'quiet' })];
  const holders = new PagedTable(who, 'holders', signal, {
    pageSize: 10,
    hide: ['gpu_types_pending', 'mig_slices'],
    open: ({ user }) =>
      user
        ? new PagedTable(withOptions(who, { user: String(user) }), 'jobs', signal, {
            hide: ['user', 'account', 'qos', 'partition'],
            isInner: true,
          })
        : null,
  });
  const queue = new PagedTable(queryFor('why', filters, { 'all-users': 'true' }), 'reasons', signal);
  // The map is of the hardware, whoever holds it.
  const nodes = queryFor('nodes', pick(filters, ['partition', 'gpu-type']), { table: 'nodes' });
  let drawnNodes = '';

  const refreshMap = async () => {
    const rows = (await ask(nodes, signal)).doc.tables.nodes;
    if (drawnNodes !== (drawnNodes = JSON.stringify(rows))) patch(map, ...gpuMap(rows));
  };
  const read = (/** @type {Options} */ options) =>
    ask(withOptions(who, { ...options, 'page-size': SUMMARY_ROWS }), signal).catch((error) => {
      content.hidden = !cluster.textContent;
      throw error;
    });
  const show = (/** @type {Answer} */ { doc }) => {
    content.hidden = false;
    cluster.textContent = [doc.facts.Cluster, doc.facts.Scheduler, doc.facts['As of']]
      .filter(Boolean)
      .join(' · ');
    patch(figures, ...tiles(doc));
    patch(
      capacity,
      ...(doc.tables.gpu_types ?? []).map(capacityBar),
      !doc.tables.gpu_types?.length && empty('No GPUs are known.'),
      obstacles(doc),
    );
    patch(notes, drawNotes(doc));
    if (!doc.tables.totals) patch(map, empty('The source does not describe the nodes.'));
    return Promise.all([holders.reload(), queue.reload(), doc.tables.totals && refreshMap()]);
  };

  const content = element(
    'div',
    { class: 'stack' },
    figures,
    element(
      'div',
      { class: 'split' },
      panel('Who holds them', [holders.element], { subtitle: 'Open a row to see the jobs' }),
      panel('By GPU type', [capacity], { subtitle: 'Free is not always usable' }),
    ),
    panel('GPU map', [map], { subtitle: 'One square for each GPU', controls: [mapLegend()] }),
    panel('Queue', [queue.element], { subtitle: 'Each waiting job, and why it waits' }),
    notes,
  );
  visit.aside.append(cluster);
  return [keepFresh(visit, read, show), content];
}

/** @type {Page} */
export const nowPage = {
  path: '',
  label: 'Now',
  needsScheduler: true,
  title: () => 'Now',
  lead: 'Who holds the GPUs, and who waits for them',
  filters: ['account', 'user', 'partition', 'gpu-type'],
  draw,
};
