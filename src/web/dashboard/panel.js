// The cards that pages are made of.
/** @import {Answer, Options, Visit} from './types.js' */
import { changeOptions } from './address.js';
import { ApiError, ask, parametersOf, queryFor, withOptions } from './api.js';
import { loadCharts } from './chart.js';
import { DocumentView, takeSubtitle } from './document.js';
import { element, field, patch, select } from './dom.js';
import { inWords } from './format.js';
import { load } from './states.js';
import { PAGE_SIZE } from './table.js';

/**
 * @param {string} title
 * @param {import('./dom.js').Child[]} content
 * @param {{subtitle?: Node | string, controls?: import('./dom.js').Child[]}} [header]
 */
export const panel = (title, content, { subtitle, controls = [] } = {}) =>
  element(
    'section',
    { class: 'panel', 'aria-label': title },
    element(
      'header',
      {},
      element('div', {}, element('h2', {}, title), element('p', { class: 'subtitle' }, subtitle)),
      element('div', { class: 'controls' }, ...controls),
    ),
    ...content,
  );

/**
 * @typedef {object} ViewPanel
 * @property {string} title
 * @property {string} view
 * @property {Options} [options] With `if-any`, the panel appears only if there is an answer.
 * @property {string} [choice] A parameter that the viewer picks; the URL keeps it as VIEW.NAME.
 * @property {import('./document.js').Look} [look]
 * @property {import('./dom.js').Child[]} [controls]
 * @property {(answer: Answer) => import('./dom.js').Child[] | void} [onAnswer] May give more to show below.
 * @property {(error: unknown) => import('./dom.js').Child} [onFailure] May give something to show in its place.
 */

/**
 * @param {Visit} visit
 * @param {ViewPanel} about
 * @returns {[Options, Node | null]} The option as it is chosen, and the control that changes it.
 */
function offerChoice(visit, { view, choice, options }) {
  const parameter = parametersOf(view).find(({ name }) => name === choice);
  if (!choice || !parameter?.schema.enum) return [{}, null];
  const key = `${view.split('/').at(-1)}.${choice}`;
  const values = parameter.schema.enum;
  const chosen = visit.address[key] ?? options?.[choice] ?? String(parameter.schema.default ?? values[0]);
  const control = select(
    key,
    values.map((value) => [value, inWords(value)]),
    chosen,
    (value) => changeOptions({ [key]: value }),
  );
  return [{ [choice]: chosen }, field(inWords(choice), control)];
}

/**
 * A panel that shows one view, under the page's filters. Its `renew` asks again, and changes what differs.
 * @param {Visit} visit
 * @param {ViewPanel} about
 */
export function viewPanel(visit, about) {
  const { title, view, options = {}, look, controls = [], onAnswer, onFailure } = about;
  const [chosen, control] = offerChoice(visit, about);
  const query = queryFor(view, visit.filters, { ...options, ...chosen });
  const [body, subtitle] = [element('div'), element('span')];
  const made = panel(title, [body], { subtitle, controls: [control, ...controls] });
  const drawing = new DocumentView(query, visit.signal, look);
  const produce = async () => {
    const paging = { 'page-size': String(look?.tables?.pageSize ?? PAGE_SIZE) };
    try {
      const answer = await ask(withOptions(query, paging), visit.signal);
      if (answer.doc.charts.length) await loadCharts();
      made.hidden = false;
      patch(subtitle, takeSubtitle(answer.doc));
      const more = onAnswer?.(answer) ?? [];
      return [...drawing.draw(answer), ...more];
    } catch (error) {
      const standIn = onFailure?.(error);
      made.hidden = !standIn && error instanceof ApiError && error.status === 204;
      if (standIn || made.hidden) return [standIn];
      throw error;
    }
  };
  made.hidden = 'if-any' in options;
  load(body, visit.signal, produce);
  // The page's banner tells of a failure, and the last figures stay.
  const renew = () =>
    produce().then(
      (content) => patch(body, ...content),
      () => {},
    );
  return Object.assign(made, { renew });
}

/**
 * One large figure.
 * @param {string} label
 * @param {string} figure
 * @param {string} remark
 * @param {string} [tone]
 */
export const tile = (label, figure, remark, tone) =>
  element(
    'div',
    { class: 'tile', role: 'group', 'aria-label': label },
    element('span', { class: 'tile-label' }, tone && element('i', { class: `slot ${tone}` }), label),
    element('strong', {}, figure),
    element('span', { class: 'quiet' }, remark),
  );
