// The status report, with a panel for each of its sections.
/** @import {Answer, Page, Visit} from '../types.js' */
import { ask, download, queryFor, withOptions } from '../api.js';
import { DocumentView, drawNotes } from '../document.js';
import { button, element, lasting, patch } from '../dom.js';
import { inPageWords } from '../format.js';
import { keepFresh } from '../freshness.js';
import { panel } from '../panel.js';
import { failure, loading } from '../states.js';
import { PAGE_SIZE } from '../table.js';

/** @param {Visit} visit */
function draw(visit) {
  const { filters, signal, aside } = visit;
  const query = queryFor('status', filters);
  const view = new DocumentView(query, signal);
  const [report, moment] = [
    element('div', { class: 'stack' }, loading()),
    element('span', { class: 'quiet' }),
  ];
  /** @type {Map<string, HTMLElement>} */
  const panels = new Map();

  /** @param {Answer} answer */
  const show = (answer) => {
    const titles = answer.doc.sections.map(({ title }) => inPageWords(title ?? 'Summary'));
    const shown = titles.map((title, index) => {
      const flow = view.flow(answer, index);
      if (!panels.get(title)?.contains(flow)) panels.set(title, lasting(panel(title, [flow])));
      return panels.get(title);
    });
    const shortcuts = titles.map((title) => button(title, () => panels.get(title)?.scrollIntoView()));
    patch(moment, `As of ${answer.doc.facts['As of']}`);
    patch(
      report,
      element('div', { class: 'contents', role: 'group', 'aria-label': 'Sections' }, ...shortcuts),
      ...shown,
      drawNotes(answer.doc),
    );
  };
  const read = (/** @type {import('../types.js').Options} */ options) =>
    ask(withOptions(query, { ...options, 'page-size': String(PAGE_SIZE) }), signal).catch((error) => {
      report.querySelector(':scope > .loading')?.remove();
      throw error;
    });
  aside.append(
    moment,
    button('Download as a page', () =>
      download(query, 'html').catch((error) => report.prepend(failure(error))),
    ),
  );
  return [keepFresh(visit, read, show), report];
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
