// The history, replayed on another cluster.
/** @import {Options, Page, Visit} from '../types.js' */
import { changeOptions } from '../address.js';
import { element, field, lasting, patch, select } from '../dom.js';
import { checkAmount, optionField } from '../fields.js';
import { knownNames } from '../names.js';
import { panel, viewPanel } from '../panel.js';
import { limitNotice } from '../states.js';

/** It outlives each visit, so that one change does not disturb the typing of the next. */
const controls = lasting(element('div'));
/** @type {string[]} */
let gpuTypes = [];

/** @param {string} text */
const checkCount = (text) => (/^\d+$/.test(text) ? '' : 'Type a whole number.');
/** @param {number} most */
const upTo = (most) => (/** @type {string} */ text) =>
  checkAmount(text) || (Number(text) > most ? `At most ${most}.` : '');

/** @param {Options} address */
function drawControls(address) {
  const amount = (
    /** @type {string} */ label,
    /** @type {string} */ name,
    /** @type {(text: string) => string} */ check,
    placeholder = '0',
  ) => optionField(label, name, address[name], { check, attributes: { inputmode: 'decimal', placeholder } });
  const types = gpuTypes.map((type) => /** @type {[string, string]} */ ([type, type]));
  const fields = [
    amount('Add nodes', 'add', checkCount),
    field(
      'Of the type',
      select('like', [['', 'The commonest'], ...types], address.like ?? '', (like) =>
        changeOptions({ like }),
      ),
    ),
    amount('Load, % of today’s', 'load', upTo(1000), '100'),
    amount('Waste cut, %', 'cut', upTo(100)),
    optionField('GPUs for each user', 'cap', address.cap, {
      check: checkCount,
      attributes: { inputmode: 'numeric', placeholder: 'As it is' },
    }),
    Boolean(address.cap) &&
      optionField('In the QoS', 'cap-qos', address['cap-qos'], { attributes: { placeholder: 'normal' } }),
    amount('Try up to … nodes', 'sweep', checkCount, 'No sweep'),
  ];
  patch(
    controls,
    panel('Changes', [element('div', { class: 'filters' }, ...fields)], { subtitle: 'They combine' }),
  );
}

/**
 * @param {Options} address
 * @returns {Options}
 */
function changesOf({ add, like, load, cut, cap, sweep, 'cap-qos': qos = 'normal' }) {
  const nodes = (/** @type {string | undefined} */ count) =>
    Number(count) ? `${count}${like ? `:${like}` : ''}` : '';
  return {
    'add-nodes': nodes(add),
    sweep: nodes(sweep),
    load: load ? String(Number(load) / 100) : '',
    'cut-waste': Number(cut) ? cut : '',
    cap: cap ? `qos=${qos},per=user,gpus=${cap}` : '',
  };
}

/** @param {Visit} visit */
function draw(visit) {
  if (visit.session.role !== 'staff') return [limitNotice('Only staff can replay the history.')];
  drawControls(visit.address);
  knownNames().then((names) => {
    gpuTypes = names.filter(({ kind }) => kind === 'gpu_type').map(({ name }) => String(name));
    if (!visit.signal.aborted) drawControls(visit.address);
  });
  return [
    controls,
    viewPanel(visit, {
      title: 'What would have happened',
      view: 'whatif',
      options: changesOf(visit.address),
    }),
  ];
}

/** @type {Page} */
export const whatIfPage = {
  path: 'whatif',
  label: 'What if',
  isFor: ({ role }) => role === 'staff',
  title: () => 'What if',
  lead: 'The same jobs, with more GPUs, another cap or less waste',
  filters: [],
  defaultDays: 90,
  draw,
};
