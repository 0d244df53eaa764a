// The tiles that open an analytics page: a few figures, each against the period before.
/** @import {Row, Visit} from './types.js' */
import { ask, queryFor } from './api.js';
import { element } from './dom.js';
import { count } from './format.js';
import { tile } from './panel.js';
import { load } from './states.js';

/** @type {Record<string, string>} */
const LABELS = {
  gpu_hours: 'GPU hours',
  cpu_hours: 'CPU hours',
  jobs: 'Jobs',
  users: 'Active users',
  gpus_held: 'GPUs held, on average',
  held_pct: 'Share of GPUs held',
  used_pct: 'Use of held GPUs',
};

/**
 * @param {string} figure
 * @param {Row[string]} value
 */
const figureText = (figure, value) =>
  typeof value === 'number' && figure.endsWith('_pct') ? `${value.toFixed(1)}%` : count(value);

/**
 * A share is set beside the earlier one, as a change in percent of a percentage would mislead.
 * @param {Row} row
 */
function comparison({ figure, value, previous, change_pct: change }) {
  if (value === null) return 'not known';
  if (previous === null) return 'nothing to compare with';
  const before = `${figureText(String(figure), previous)} in the period before`;
  if (typeof change !== 'number' || Math.abs(change) < 0.5) return before;
  const amount = String(figure).endsWith('_pct') ? '' : `${count(Math.abs(change))}% `;
  return `${change > 0 ? '▲' : '▼'} ${amount}from ${before}`;
}

/**
 * @param {Visit} visit
 * @param {string[]} figures Rows of the summary.
 */
export function headlines({ filters, signal }, figures) {
  const place = element('div', { class: 'tiles' });
  load(place, signal, async () => {
    const { summary } = (
      await ask(queryFor('report/summary', filters, { brief: 'true', table: 'summary' }), signal)
    ).doc.tables;
    return figures.flatMap((name) =>
      summary
        .filter(({ figure }) => figure === name)
        .map((row) => tile(LABELS[name], figureText(name, row.value), comparison(row))),
    );
  });
  return place;
}
