// Who holds the GPUs, where they are, and who waits.
/** @import {Cell, Doc, Page, Visit} from '../types.js' */
import { ask, queryFor, withOptions } from '../api.js';
import { drawNotes } from '../document.js';
import { element, refill } from '../dom.js';
import { count } from '../format.js';
import { keepFresh } from '../freshness.js';
import { capacityBar, gpuMap, MAP_COLUMNS, mapLegend } from '../gpu_map.js';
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
          })
        : null,
  });
  const queue = new PagedTable(queryFor('why', filters, { 'all-users': 'true' }), 'reasons', signal);
  let drawnNodes = '';

  const refreshMap = async () => {
    const { nodes } = (
      await ask(queryFor('nodes', filters, { table: 'nodes', columns: MAP_COLUMNS }), signal)
    ).doc.tables;
    if (drawnNodes !== (drawnNodes = JSON.stringify(nodes))) refill(map, ...gpuMap(nodes));
  };
  const refresh = async () => {
    const answer = await ask(withOptions(who, { 'page-size': SUMMARY_ROWS }), signal).catch((error) => {
      content.hidden = !cluster.textContent;
      throw error;
    });
    const { doc } = answer;
    content.hidden = false;
    cluster.textContent = [doc.facts.Cluster, doc.facts.Scheduler, doc.facts['As of']]
      .filter(Boolean)
      .join(' · ');
    refill(figures, ...tiles(doc));
    refill(
      capacity,
      ...(doc.tables.gpu_types ?? []).map(capacityBar),
      !doc.tables.gpu_types?.length && empty('No GPUs are known.'),
      obstacles(doc),
    );
    refill(notes, drawNotes(answer.isOld ? { ...doc, notes: doc.notes.slice(0, -1) } : doc));
    if (!doc.tables.totals) refill(map, empty('The source does not describe the nodes.'));
    await Promise.all([holders.reload(), queue.reload(), doc.tables.totals && refreshMap()]);
    return answer;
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
  return [keepFresh(visit, refresh), content];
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
