// A table that the server sorts and pages.
/** @import {Answer, Column, Layout, Query, Row} from './types.js' */
import { currentOptions, recordOptions } from './address.js';
import { ask, download, withOptions } from './api.js';
import { card, tableCell } from './cells.js';
import { button, element, lasting, patch, refill } from './dom.js';
import { count, heading, inPageWords, inWords, isNumeric } from './format.js';
import { empty, failure, loading } from './states.js';
import { fitToWidth } from './table_fit.js';

export const PAGE_SIZE = 12;

/**
 * @param {Answer} answer
 * @param {string} name
 */
const layoutIn = ({ doc }, name) =>
  /** @type {Layout | undefined} */ (
    doc.sections.flatMap(({ blocks }) => blocks).find((block) => 'table' in block && block.table === name)
  );

/**
 * @typedef {object} Settings
 * @property {number} [pageSize]
 * @property {string[]} [hide] Columns that the page makes plain already.
 * @property {string} [state] What the URL calls it, where a page has two tables of one name.
 * @property {boolean} [isInner] It is in another's row, and the URL does not keep its order and page.
 * @property {(row: Row) => PagedTable | null} [open] What a row opens into.
 */
export class PagedTable {
  element = lasting(element('div', { class: 'table' }, loading()));
  #head = element('tr');
  #body = element('tbody');
  #scroller = lasting(element('div', { class: 'scroller' }));
  /** The row that holds this table, when it is opened within another. */
  #opening = lasting(element('tr', { class: 'opening' }));
  /** What its order and page are called in the URL. */
  #state = '';
  #sort = '';
  #page = 1;
  #turns = 0;
  #drawn = '';
  /** By the first cell of their row. @type {Map<string, PagedTable>} */
  #opened = new Map();
  #query;
  #signal;
  #settings;

  /**
   * @param {Query} query
   * @param {string} name
   * @param {AbortSignal} signal
   * @param {Settings} [settings]
   */
  constructor(query, name, signal, settings = {}) {
    this.#query = withOptions(query, { table: name });
    this.#signal = signal;
    this.#settings = { pageSize: PAGE_SIZE, ...settings };
    this.element.dataset.table = name;
    this.#scroller.append(
      element('table', { 'aria-label': inWords(name) }, element('thead', {}, this.#head), this.#body),
    );
    if (settings.isInner) return;
    this.element.dataset.state = this.#state =
      settings.state ?? [...new Set([query.view.split('/').at(-1), name])].join('-');
    this.#sort = currentOptions()[`${this.#state}.sort`] ?? '';
    this.#page = Math.max(parseInt(currentOptions()[`${this.#state}.page`]) || 1, 1);
  }

  /** @returns {Promise<void>} */
  async reload() {
    const turn = ++this.#turns;
    const paging = { 'page-size': String(this.#settings.pageSize), page: String(this.#page) };
    this.element.setAttribute('aria-busy', 'true');
    try {
      const answer = await ask(withOptions(this.#sorted(), paging), this.#signal);
      if (turn === this.#turns) this.show(answer);
      await Promise.all([...this.#opened.values()].map((inner) => inner.reload()));
    } catch (error) {
      if (turn === this.#turns) this.#complain(error, () => this.reload());
    }
    if (turn === this.#turns) this.element.removeAttribute('aria-busy');
  }

  /**
   * Draws an answer with the view's own first rows, or fetches those that the viewer has turned to.
   * @param {Answer} answer
   */
  showFirstPage(answer) {
    if (this.#sort || this.#page > 1 || this.#opened.size) this.reload();
    else this.show(answer);
  }

  /**
   * Draws an answer whose rows begin with the present page.
   * @param {Answer} answer
   */
  show(answer) {
    const name = this.#query.options.table;
    const layout = layoutIn(answer, name);
    const rows = (answer.doc.tables[name] ?? []).slice(0, this.#settings.pageSize);
    const total = answer.rowCounts.get(name) ?? rows.length;
    const drawn = JSON.stringify([rows, total, this.#sort, this.#page, [...this.#opened.keys()]]);
    if (total && !rows.length && this.#page > 1)
      return this.#turnTo(Math.ceil(total / this.#settings.pageSize));
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    if (!layout || !total)
      return patch(this.element, empty(inPageWords(layout?.when_empty ?? 'There is nothing to show.')));
    const { hide } = this.#settings;
    const columns = layout.columns.filter((column) => column.shown && !hide?.includes(column.name));
    const body = layout.as_cards
      ? rows.map((row) => card(columns, row))
      : [this.#grid(columns, rows, answer)];
    patch(this.element, ...body, this.#footer(rows.length, total, answer));
    if (!layout.as_cards) fitToWidth(this.#scroller, columns, this.#signal);
  }

  #sorted() {
    return this.#sort ? withOptions(this.#query, { sort: this.#sort }) : this.#query;
  }

  /**
   * The rows that are there stay.
   * @param {unknown} error
   * @param {() => void} retry
   */
  #complain(error, retry) {
    if (this.#signal.aborted) return;
    this.#drawn = '';
    this.element.querySelector(':scope > .failure, :scope > .loading')?.remove();
    this.element.append(failure(error, retry));
  }

  /** @param {number} page */
  #turnTo(page) {
    this.#page = page;
    this.#opened.clear();
    if (this.#state)
      recordOptions({
        [`${this.#state}.sort`]: this.#sort,
        [`${this.#state}.page`]: page > 1 ? String(page) : '',
      });
    this.reload();
  }

  /** @param {Column} column */
  #header(column) {
    const [up, down] = [column.name, `-${column.name}`];
    const [first, second] = isNumeric(column) ? [down, up] : [up, down];
    const click = () => {
      this.#sort = this.#sort === first ? second : first;
      this.#turnTo(1);
    };
    const order = this.#sort === up ? 'ascending' : this.#sort === down && 'descending';
    return element(
      'th',
      { scope: 'col', class: isNumeric(column) && 'number', 'aria-sort': order },
      element(
        'button',
        { type: 'button', title: column.help, 'data-key': `sort ${up}`, click },
        heading(column),
      ),
    );
  }

  /**
   * @param {Column[]} columns
   * @param {Row} row
   * @param {Answer} answer
   */
  #lines(columns, row, answer) {
    const cells = columns.map((column) => tableCell(column, row));
    const key = String(row[columns[0].name]);
    const inner = this.#opened.get(key) ?? this.#settings.open?.(row);
    const line = () => element('tr', { 'data-key': `row ${key}` }, ...cells);
    if (!inner) return [line()];
    const isOpen = this.#opened.has(key);
    const toggle = () => {
      if (isOpen) this.#opened.delete(key);
      else this.#opened.set(key, inner);
      this.show(answer);
      if (!isOpen) inner.reload();
    };
    cells[0].prepend(
      button('', toggle, {
        class: 'opener',
        'aria-expanded': String(isOpen),
        'aria-label': `Jobs of ${key}`,
        'data-key': `open ${key}`,
      }),
    );
    if (!isOpen) return [line()];
    if (!inner.#opening.hasChildNodes())
      refill(inner.#opening, element('td', { colspan: '99' }, inner.element));
    return [line(), inner.#opening];
  }

  /**
   * @param {Column[]} columns
   * @param {Row[]} rows
   * @param {Answer} answer
   */
  #grid(columns, rows, answer) {
    patch(this.#head, ...columns.map((column) => this.#header(column)));
    patch(this.#body, ...rows.flatMap((row) => this.#lines(columns, row, answer)));
    return this.#scroller;
  }

  /**
   * @param {number} shown
   * @param {number} total
   * @param {Answer} answer
   */
  #footer(shown, total, { doc }) {
    const before = (this.#page - 1) * this.#settings.pageSize;
    const turner = (/** @type {string} */ label, /** @type {number} */ step, /** @type {boolean} */ isEnd) =>
      button(label, () => isEnd || this.#turnTo(this.#page + step), {
        'aria-disabled': String(isEnd),
        'data-key': label,
      });
    const saveCsv = () =>
      download(this.#sorted(), 'csv', doc.facts.Window).catch((error) => this.#complain(error, saveCsv));
    return element(
      'div',
      { class: 'table-footer', 'data-key': 'footer' },
      shown < total &&
        element(
          'span',
          { role: 'status' },
          `${count(before + 1)}–${count(before + shown)} of ${count(total)}`,
        ),
      shown < total && turner('Previous', -1, !before),
      shown < total && turner('Next', 1, before + shown >= total),
      button('Download CSV', saveCsv, { class: 'button bare', 'data-key': 'csv' }),
    );
  }
}
