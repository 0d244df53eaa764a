// The rules of waste, with a field for each threshold. The URL keeps those that were changed.
/** @import {Row, Visit} from './types.js' */
import { changeOptions, currentOptions } from './address.js';
import { ask } from './api.js';
import { button, element, field, lasting, patch, select } from './dom.js';
import { checkAmount, optionField } from './fields.js';
import { inWords } from './format.js';
import { panel } from './panel.js';
import { failure, loading } from './states.js';

/** It outlives each visit, so that a change of one threshold does not disturb the typing of the next. */
const place = lasting(element('div', {}, panel('Rules', [loading()])));
/** The rules as they were last listed. @type {Record<string, Row[]> | undefined} */
let listed;
let isUnfolded = false;

/** Each is RULE.NAME=N. */
const changedSettings = () => currentOptions().threshold?.split(',') ?? [];

/** @param {Row} about */
function thresholdField({ rule, threshold, value }) {
  const key = `${rule}.${threshold}`;
  const isOwn = (/** @type {string} */ setting) => setting.startsWith(`${key}=`);
  const changed = changedSettings().findLast(isOwn)?.split('=')[1];
  const options = (/** @type {string} */ text) => ({
    threshold: [
      ...changedSettings().filter((setting) => !isOwn(setting)),
      ...(text ? [`${key}=${text}`] : []),
    ].join(','),
  });
  return optionField(inWords(String(threshold)), key, changed ?? String(value ?? ''), {
    attributes: { inputmode: 'decimal', class: changed !== undefined && 'changed' },
    check: checkAmount,
    options,
  });
}

/** @param {Record<string, Row[]>} tables */
function draw({ rules, thresholds }) {
  const [chosen, changed] = [currentOptions().rule, changedSettings()];
  const names = rules.map(({ rule }) => /** @type {[string, string]} */ ([String(rule), String(rule)]));
  const picker = select('rule', [['', 'All rules'], ...names], chosen ?? '', (rule) =>
    changeOptions({ rule }),
  );
  const forms = rules
    .filter(({ rule }) => !chosen || chosen.split(',').includes(String(rule)))
    .map(({ rule, description }) =>
      element(
        'div',
        { class: 'rule', role: 'group', 'aria-label': String(rule), 'data-key': `rule ${rule}` },
        element(
          'div',
          {},
          element('h3', {}, String(rule)),
          element('p', { class: 'quiet' }, String(description ?? '')),
        ),
        element(
          'div',
          { class: 'filters' },
          ...thresholds.filter((row) => row.rule === rule).map(thresholdField),
        ),
      ),
    );
  const toggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => (isUnfolded = target.open);
  const summary = element('summary', {}, `Adjust the thresholds of ${rules.length} rules`);
  const reset = changed.length > 0 && button('Reset thresholds', () => changeOptions({ threshold: '' }));
  const subtitle = changed.length
    ? `Changed: ${changed.join(', ')}`
    : 'Try other thresholds here; the site’s own stay as they are';
  const body = chosen
    ? element('div', {}, ...forms)
    : element('details', { open: isUnfolded, toggle }, summary, ...forms);
  patch(place, panel('Rules', [body], { subtitle, controls: [reset, field('Rule', picker)] }));
}

/** @param {Visit} visit */
export function thresholdPanel({ address, signal }) {
  // The descriptions quote the thresholds, so they are asked for anew.
  const options = { 'list-rules': 'true', ...(address.threshold && { threshold: address.threshold }) };
  if (listed && address.threshold) draw(listed);
  place.setAttribute('aria-busy', 'true');
  ask({ view: 'waste', options }, signal)
    .then(
      ({ doc }) => draw((listed = doc.tables)),
      (error) => signal.aborted || listed || patch(place, panel('Rules', [failure(error)])),
    )
    .finally(() => signal.aborted || place.removeAttribute('aria-busy'));
  return place;
}
