// Draws any view's document: its sections of sentences, tables and charts, and its notes.
/** @import {Answer, Block, Doc, Query} from './types.js' */
import { chartFigure } from './chart.js';
import { element } from './dom.js';
import { PagedTable } from './table.js';

/** A last sentence that tells people at a terminal how to see what the page shows anyway. */
const TERMINAL_HINT = /(^| )'(--table|muster why) \w+'[^.]*\.$/;

/**
 * What stands between backticks is something to type.
 * @param {string} text
 */
const sentence = (text) =>
  text
    .replace(TERMINAL_HINT, '')
    .split(/`(--[^`]+)`/)
    .map((part, index) => (index % 2 ? element('code', {}, part) : part));

/**
 * @typedef {object} Drawing
 * @property {Answer} answer
 * @property {Query} query
 * @property {AbortSignal} signal
 * @property {boolean} [chartsFirst] Otherwise the blocks keep the view's order.
 * @property {import('./table.js').Settings} [tables]
 */

/**
 * @param {Block} block
 * @param {Drawing} drawing
 */
function drawBlock(block, { answer, query, signal, tables }) {
  if ('text' in block) return element('p', {}, ...sentence(block.text));
  if ('bullet' in block) return element('li', {}, ...sentence(block.bullet));
  if ('code' in block) return element('pre', { tabindex: '0' }, block.code);
  if ('chart' in block) {
    const chart = answer.doc.charts.find(({ name }) => name === block.chart);
    return chart && chartFigure(chart, signal);
  }
  if (!block.shown) return null;
  const table = new PagedTable(query, block.table, signal, tables);
  table.show(answer);
  return element(
    'div',
    { class: block.as_cards ? 'cards' : 'tabular' },
    block.title && element('h3', {}, block.title),
    table.element,
  );
}

/**
 * @param {Block[]} blocks
 * @param {Drawing} drawing
 */
export function drawBlocks(blocks, drawing) {
  const flow = element('div', { class: 'flow' });
  const rank = (/** @type {Block} */ block) => Number(Boolean(drawing.chartsFirst) && 'table' in block);
  for (const drawn of [...blocks]
    .sort((a, b) => rank(a) - rank(b))
    .map((block) => drawBlock(block, drawing))) {
    if (drawn instanceof HTMLLIElement && !(flow.lastChild instanceof HTMLUListElement))
      flow.append(element('ul'));
    if (drawn) (drawn instanceof HTMLLIElement ? flow.lastElementChild : flow)?.append(drawn);
  }
  return flow;
}

/**
 * The caveats, less the demo's, which the masthead shows once.
 * @param {Doc} doc
 */
export function drawNotes(doc) {
  const notes = doc.notes.filter((note) => !(doc.facts.Data === 'demo' && note.startsWith('Demo:')));
  return (
    notes.length > 0 &&
    element('ul', { class: 'notes', 'aria-label': 'Notes' }, ...notes.map((note) => element('li', {}, note)))
  );
}

/**
 * A report opens with a line of its title, window and filters; this takes that line out.
 * @param {Doc} doc
 */
export function takeSubtitle(doc) {
  const opening = doc.sections[0]?.blocks[0];
  if (!opening || !('text' in opening) || !opening.text.startsWith(`${doc.title}, `)) return '';
  doc.sections[0].blocks.shift();
  return opening.text.slice(0, -1);
}

/** @param {Drawing} drawing */
export function drawDocument(drawing) {
  const { doc } = drawing.answer;
  const sections = doc.sections.flatMap(({ title, blocks }) => {
    const flow = drawBlocks(blocks, drawing);
    return flow.hasChildNodes() ? [title && element('h3', { class: 'section' }, title), flow] : [];
  });
  return [...sections, drawNotes(doc)];
}
