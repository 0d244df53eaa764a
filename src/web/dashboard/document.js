// Draws any view's document: its sections of sentences, tables and charts, and its notes. A later
// answer changes only what differs.
/** @import {Answer, Block, Doc, Query} from './types.js' */
import { ChartFigure } from './chart.js';
import { element, lasting, patch } from './dom.js';
import { inPageWords } from './format.js';
import { command } from './handover.js';
import { PagedTable } from './table.js';

/** A last sentence that tells people at a terminal how to see what the page shows anyway. */
const TERMINAL_HINT = /(^| )'(--table|muster why) \w+'[^.]*\.$|; see 'muster waste --now'(?=\.$)/;

/**
 * What stands between backticks is something to type.
 * @param {string} text
 */
const sentence = (text) =>
  text
    .replace(TERMINAL_HINT, '')
    .split(/`(--[^`]+)`/)
    .map((part, index) => (index % 2 ? element('code', {}, part) : inPageWords(part)));

/**
 * The caveats, less the demo's, which the masthead shows once.
 * @param {Doc} doc
 */
export function drawNotes(doc) {
  const notes = doc.notes.filter((note) => !(doc.facts.Data === 'demo' && note.startsWith('Demo:')));
  return (
    notes.length > 0 &&
    element(
      'ul',
      { class: 'notes', 'aria-label': 'Notes' },
      ...notes.map((note) => element('li', {}, inPageWords(note))),
    )
  );
}

/**
 * A report has a line of its title, window and filters; this takes that line out.
 * @param {Doc} doc
 */
export function takeSubtitle(doc) {
  const blocks = doc.sections[0]?.blocks ?? [];
  const opening = `${doc.title?.replace(`, ${doc.facts.Covered}`, '')}, `;
  const index = blocks.findIndex((block) => 'text' in block && block.text.startsWith(opening));
  const [line] = index < 0 ? [] : blocks.splice(index, 1);
  return line && 'text' in line ? inPageWords(line.text.slice(0, -1)) : '';
}

/**
 * @typedef {object} Look
 * @property {boolean} [chartsFirst] Otherwise the blocks keep the view's order.
 * @property {string[]} [only] The tables and charts to draw, also those that the view would not show. No sentence is drawn then.
 * @property {import('./table.js').Settings} [tables]
 */
export class DocumentView {
  /** @type {Map<string, any>} */
  #parts = new Map();
  #query;
  #signal;
  #look;

  /**
   * @param {Query} query
   * @param {AbortSignal} signal
   * @param {Look} [look]
   */
  constructor(query, signal, look = {}) {
    this.#query = query;
    this.#signal = signal;
    this.#look = look;
  }

  /**
   * @template T
   * @param {string} key
   * @param {() => T} make
   * @returns {T}
   */
  #part(key, make) {
    if (!this.#parts.has(key)) this.#parts.set(key, make());
    return this.#parts.get(key);
  }

  /**
   * @param {Block} block
   * @param {Answer} answer
   */
  #block(block, answer) {
    const { only, tables } = this.#look;
    if (only && !only.includes('table' in block ? block.table : 'chart' in block ? block.chart : ''))
      return null;
    if ('text' in block) return element('p', {}, ...sentence(block.text));
    if ('bullet' in block) return element('li', {}, ...sentence(block.bullet));
    if ('code' in block) return command(block.code, 'pre');
    if ('chart' in block) {
      const chart = answer.doc.charts.find(({ name }) => name === block.chart);
      const figure = this.#part(`chart ${block.chart}`, () => new ChartFigure(this.#signal));
      return chart && figure.show(chart, answer.doc.facts.Window);
    }
    if (!block.shown && !only) return null;
    const table = this.#part(
      `table ${block.table}`,
      () => new PagedTable(this.#query, block.table, this.#signal, tables),
    );
    const frame = this.#part(`frame ${block.table}`, () =>
      lasting(element('div', { class: block.as_cards ? 'cards' : 'tabular' })),
    );
    table.showFirstPage(answer);
    patch(frame, block.title && !only && element('h3', {}, inPageWords(block.title)), table.element);
    return frame;
  }

  /**
   * One section's blocks.
   * @param {Answer} answer
   * @param {number} index
   */
  flow(answer, index) {
    const flow = this.#part(`flow ${index}`, () => lasting(element('div', { class: 'flow' })));
    const rank = (/** @type {Block} */ block) => Number(Boolean(this.#look.chartsFirst) && 'table' in block);
    /** @type {Element[]} */
    const children = [];
    for (const block of [...answer.doc.sections[index].blocks].sort((a, b) => rank(a) - rank(b))) {
      const drawn = this.#block(block, answer);
      if (drawn instanceof HTMLLIElement && !(children.at(-1) instanceof HTMLUListElement))
        children.push(element('ul'));
      if (drawn instanceof HTMLLIElement) children.at(-1)?.append(drawn);
      else if (drawn) children.push(drawn);
    }
    patch(flow, ...children);
    return flow;
  }

  /**
   * All of it, for patch().
   * @param {Answer} answer
   */
  draw(answer) {
    const sections = answer.doc.sections.flatMap(({ title }, index) => {
      const flow = this.flow(answer, index);
      const heading = title && !this.#look.only && element('h3', { class: 'section' }, inPageWords(title));
      return flow.hasChildNodes() ? [heading, flow] : [];
    });
    return [...sections, drawNotes(answer.doc)];
  }
}
