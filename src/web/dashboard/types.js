/**
 * The shapes that the API sends, and those that the modules share. Types only.
 *
 * @typedef {string | number | boolean | null} Cell
 * @typedef {Record<string, Cell>} Row
 * @typedef {{name: string, type: string, shown: boolean, alert?: boolean, precise?: boolean,
 *   minor?: boolean,
 *   help: string | null}} Column
 * @typedef {{table: string, title: string | null, when_empty: string | null, shown: boolean,
 *   as_cards: boolean, columns: Column[]}} Layout
 * @typedef {Layout | {text: string} | {bullet: string} | {code: string} | {chart: string}} Block
 * @typedef {{title: string | null, blocks: Block[]}} Section
 *
 * @typedef {{label: string | null, unit: string | null, scale: string, from_zero: boolean,
 *   min: number | null, max: number | null, categories?: string[]}} Axis
 * @typedef {{x: number | string | null, y: number | null, low?: number, q1?: number, q3?: number,
 *   high?: number, label?: string}} Point
 * @typedef {{name: string | null, style: number, guide: boolean, points: Point[]}} Series
 * @typedef {{name: string, title: string | null, kind: string, x: Axis, y: Axis, series: Series[]}} Chart
 *
 * @typedef {{title: string | null, facts: Record<string, string>, notes: string[],
 *   tables: Record<string, Row[]>, charts: Chart[], sections: Section[]}} Doc
 * @typedef {{doc: Doc, rowCounts: Map<string, number>, ageSeconds: number | null,
 *   snapshot: string, isOld: boolean}} Answer
 *
 * @typedef {{user: string | null, role: string, accounts: string[], title: string | null,
 *   live: boolean, demo: boolean, has_token: boolean, now_s: number, refresh_s: number,
 *   version: string}} Session
 * @typedef {{name: string, description?: string,
 *   schema: {type: string, format?: string, default?: Cell, enum?: string[]}}} Parameter
 *
 * @typedef {Record<string, string>} Options
 * @typedef {{view: string, options: Options}} Query A view's path, such as "report/usage".
 *
 * @typedef {object} Visit One showing of a page.
 * @property {Session} session
 * @property {Options} address The URL's options.
 * @property {Options} filters Those of them that narrow every view of the page.
 * @property {AbortSignal} signal Fires when the viewer moves on.
 * @property {HTMLElement} aside Room beside the page's title.
 *
 * @typedef {object} Page
 * @property {string} path
 * @property {string} [label] In the navigation, if it is there.
 * @property {boolean} [needsScheduler]
 * @property {(session: Session) => boolean} [isFor] Who gets it in the navigation, if not all.
 * @property {(address: Options) => string} title
 * @property {string} lead
 * @property {string[]} filters
 * @property {string} [unfiltered] What an empty filter stands for, if not all.
 * @property {number} [defaultDays] Set if the page has a window.
 * @property {(visit: Visit) => (Node | null | false)[]} draw
 */
export {};
