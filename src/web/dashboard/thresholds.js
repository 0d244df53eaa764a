// The rules of waste, with a field for each threshold. The URL keeps those that were changed.
/** @import {Row, Visit} from './types.js' */
import { changeOptions } from './address.js';
import { ask } from './api.js';
import { button, element, field, refill, select } from './dom.js';
import { inWords } from './format.js';
import { panel } from './panel.js';
import { load } from './states.js';

let isUnfolded = false;

/**
 * @param {Row} about
 * @param {string[]} changed Each is RULE.NAME=N.
 */
function thresholdField({ rule, threshold, value }, changed) {
  const key = `${rule}.${threshold}`;
  const others = changed.filter((setting) => !setting.startsWith(`${key}=`));
  const change = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const settings = target.value ? [...others, `${key}=${target.valueAsNumber}`] : others;
    if (target.reportValidity()) setTimeout(changeOptions, 0, { threshold: settings.join(',') });
  };
  return field(
    inWords(String(threshold)),
    element('input', {
      type: 'number',
      min: '0',
      step: 'any',
      value: String(value),
      'data-key': key,
      change,
      class: others.length < changed.length && 'changed',
    }),
  );
}

/** @param {Visit} visit */
export function thresholdPanel({ address, signal }) {
  const changed = address.threshold?.split(',') ?? [];
  const [body, picker] = [element('div'), element('span')];
  load(body, signal, async () => {
    const options = { 'list-rules': 'true', ...(address.threshold && { threshold: address.threshold }) };
    const { rules, thresholds } = (await ask({ view: 'waste', options }, signal)).doc.tables;
    const names = rules.map(({ rule }) => /** @type {[string, string]} */ ([String(rule), String(rule)]));
    const choose = (/** @type {string} */ rule) => changeOptions({ rule });
    refill(picker, field('Rule', select('rule', [['', 'All rules'], ...names], address.rule ?? '', choose)));
    const shown = rules.filter(({ rule }) => !address.rule || address.rule.split(',').includes(String(rule)));
    const forms = shown.map(({ rule, description }) =>
      element(
        'div',
        { class: 'rule', role: 'group', 'aria-label': String(rule) },
        element(
          'div',
          {},
          element('h3', {}, String(rule)),
          element('p', { class: 'quiet' }, String(description ?? '')),
        ),
        element(
          'div',
          { class: 'filters' },
          ...thresholds.filter((row) => row.rule === rule).map((row) => thresholdField(row, changed)),
        ),
      ),
    );
    const toggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => (isUnfolded = target.open);
    const summary = element('summary', {}, `Adjust the thresholds of ${rules.length} rules`);
    return address.rule ? forms : [element('details', { open: isUnfolded, toggle }, summary, ...forms)];
  });
  const reset = changed.length > 0 && button('Reset thresholds', () => changeOptions({ threshold: '' }));
  const subtitle = changed.length
    ? `Changed: ${changed.join(', ')}`
    : 'Try other thresholds here; the site’s own stay as they are';
  return panel('Rules', [body], { subtitle, controls: [reset, picker] });
}
