// GPUs drawn one by one for each node, and as a bar for each type.
/** @import {Row} from './types.js' */
import { addressOf, addressOfSubject, currentOptions } from './address.js';
import { element } from './dom.js';
import { count } from './format.js';
import { empty } from './states.js';

const MOST_SLOTS = 64;
/** With more nodes, their names give way so that all types stay in view. */
const MOST_NAMED = 150;

/** The look of each kind of GPU, and what it means. */
const KINDS = {
  held: 'Held',
  idle: 'Held, but idle',
  usable: 'Usable now',
  stranded: 'Free, but cannot be had',
  unavailable: 'Out of service',
};

export const mapLegend = () =>
  element(
    'div',
    { class: 'legend' },
    ...Object.entries(KINDS).map(([kind, meaning]) =>
      element('span', {}, element('i', { class: `slot ${kind}` }), meaning),
    ),
  );

/** @param {Row} node */
const describe = (node) =>
  [
    `${node.name}: ${count(node.gpus_held)} of ${count(node.gpus)} GPUs held, ${count(node.gpus_usable)} usable`,
    Number(node.idle_gpus) > 0 && `${node.idle_gpus} held but idle`,
    node.reason,
  ]
    .filter(Boolean)
    .join('; ');

/** @param {Row} node */
function nodeTile(node) {
  const idle = Math.min(Number(node.idle_gpus ?? 0), Number(node.gpus_held));
  /** @type {Row} */
  const counts = { ...node, gpus_idle: idle, gpus_held: Number(node.gpus_held) - idle };
  const kinds = Object.keys(KINDS).flatMap((kind) =>
    Array(Math.min(Number(counts[`gpus_${kind}`]), MOST_SLOTS)).fill(kind),
  );
  const slots = Array.from({ length: Math.min(Number(node.gpus), MOST_SLOTS) }, (_, index) =>
    element('i', { class: `slot ${kinds[index] === 'idle' ? 'held idle' : (kinds[index] ?? 'unknown')}` }),
  );
  const explain = (/** @type {{currentTarget: Element}} */ { currentTarget }) =>
    currentTarget.closest('.panel')?.querySelector('.map-caption')?.replaceChildren(describe(node));
  return element(
    'a',
    {
      class: 'node',
      href: addressOfSubject('node', String(node.name)),
      'aria-label': describe(node),
      title: describe(node),
      tabindex: node.reason ? '0' : '-1',
      'data-key': `node ${node.name}`,
      focus: explain,
      pointerenter: explain,
    },
    element('span', {}, String(node.name)),
    element('div', {}, ...slots),
  );
}

/** @param {Row[]} nodes */
export function gpuMap(nodes) {
  const caption = element(
    'p',
    { class: 'quiet map-caption' },
    'Point at a node to see why its free GPUs cannot be had; click for its jobs.',
  );
  /** @type {Map<string, HTMLElement>} */
  const types = new Map();
  const withGpus = nodes.filter(({ gpus }) => gpus);
  for (const node of withGpus) {
    const type = String(node.gpu_type ?? 'GPUs');
    if (!types.has(type)) types.set(type, element('div', { class: 'nodes' }));
    types.get(type)?.append(nodeTile(node));
  }
  if (!types.size) return [empty('No node here has GPUs.')];
  const groups = [...types].map(([type, tiles]) =>
    element('div', {}, element('h3', {}, type.replaceAll(',', ', ')), tiles),
  );
  return [element('div', { class: withGpus.length > MOST_NAMED ? 'map dense' : 'map' }, ...groups), caption];
}

/** @param {Row} type */
export function capacityBar(type) {
  const name = type.gpu_type === null ? null : String(type.gpu_type);
  // What is free lies behind what is usable, so that the part which cannot be had shows.
  const part = (
    /** @type {string} */ kind,
    /** @type {Row[string]} */ share,
    /** @type {Node[]} */ ...inner
  ) => {
    const made = element('i', { class: `slot ${kind}` }, ...inner);
    made.style.flexGrow = String(share ?? 0);
    return made;
  };
  const usable = part('usable', Number(type.gpus_usable) / Number(type.gpus_free) || 0);
  return element(
    'div',
    { class: 'capacity' },
    name
      ? element(
          'a',
          { href: addressOf('', { ...currentOptions(), 'gpu-type': name }), 'data-key': `type ${name}` },
          name,
        )
      : element('span', {}, 'GPUs'),
    element(
      'span',
      { class: 'quiet' },
      `${count(type.gpus_held)} of ${count(type.gpus)} held · `,
      element('b', {}, `${count(type.gpus_usable)} usable`),
    ),
    element(
      'div',
      { class: 'bar' },
      part('held', type.gpus_held),
      part('stranded', type.gpus_free, usable),
      part('unavailable', type.gpus_unavailable),
    ),
  );
}
