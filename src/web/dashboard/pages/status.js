// The status report, with a panel for each of its sections.
/** @import {Page, Visit} from '../types.js' */
import { ask, download, queryFor, withOptions } from '../api.js';
import { drawBlocks, drawNotes } from '../document.js';
import { button, element } from '../dom.js';
import { panel } from '../panel.js';
import { failure, load } from '../states.js';
import { PAGE_SIZE } from '../table.js';

/** @param {Visit} visit */
function draw({ filters, signal, aside }) {
  const query = queryFor('status', filters);
  const report = element('div', { class: 'stack' });
  load(report, signal, async () => {
    const answer = await ask(withOptions(query, { 'page-size': String(PAGE_SIZE) }), signal);
    const { facts, sections } = answer.doc;
    aside.replaceChildren(
      element('span', { class: 'quiet' }, `As of ${facts['As of']}`),
      button('Download as a page', () =>
        download(query, 'html').catch((error) => report.prepend(failure(error))),
      ),
    );
    const panels = sections.map(({ title, blocks }) =>
      panel(title ?? 'Summary', [drawBlocks(blocks, { answer, query, signal })]),
    );
    const shortcuts = panels.map((target) =>
      button(target.getAttribute('aria-label') ?? '', () => target.scrollIntoView()),
    );
    return [
      element('div', { class: 'contents', role: 'group', 'aria-label': 'Sections' }, ...shortcuts),
      ...panels,
      drawNotes(answer.doc),
    ];
  });
  return [report];
}

/** @type {Page} */
export const statusPage = {
  path: 'status',
  label: 'Status',
  needsScheduler: true,
  title: () => 'Status',
  lead: 'Limits, capacity and pressure, as one user meets them',
  filters: ['user'],
  unfiltered: 'You',
  draw,
};
