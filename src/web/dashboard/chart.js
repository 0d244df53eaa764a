// A chart's life on the page: it follows its size, the theme and new data, and ends with the visit.
/** @import {Chart} from './types.js' */
import { chartHeightPx, chartOption } from './chart_kinds.js';
import { axisName, ink, seriesName } from './chart_style.js';
import { button, element, lasting, patch } from './dom.js';
import { inPageWords } from './format.js';
import { csvOf, fileName, save } from './handover.js';
import { empty } from './states.js';

const PICTURE_SCALE = 2;
const PICTURE_MARGIN_PX = 16;

/** @type {Promise<any> | undefined} */
let library;

/** ECharts is large, so pages without charts do without it. */
export function loadCharts() {
  library ??= new Promise((resolve, reject) => {
    const error = () => {
      library = undefined;
      reject(new Error('the charts could not be loaded'));
    };
    const load = () => resolve(Reflect.get(window, 'echarts'));
    document.head.append(element('script', { src: 'static/vendor/echarts.min.js', load, error }));
  });
  return library;
}

/**
 * A row for each point, in the document's own units.
 * @param {Chart} chart
 */
function chartRows({ x, y, series }) {
  const points = series.flatMap((each) => each.points.map((point) => ({ ...point, name: seriesName(each) })));
  const extras = /** @type {const} */ (['label', 'low', 'q1', 'q3', 'high']).filter((extra) =>
    points.some((point) => extra in point),
  );
  const title = (/** @type {Chart['x']} */ axis, /** @type {string} */ otherwise) =>
    `${axisName(axis) || otherwise}${axis.scale === 'duration' ? ' (s)' : ''}`;
  return [
    ['Series', title(x, x.scale === 'time' ? 'Time' : 'Name'), title(y, 'Value'), ...extras],
    ...points.map((point) => [
      point.name,
      x.categories && point.x !== null ? x.categories[Number(point.x)] : point.x,
      point.y,
      ...extras.map((extra) => point[extra]),
    ]),
  ];
}

/**
 * The drawn chart under its title, so that the picture stands on its own.
 * @param {any} instance
 * @param {string} title
 * @returns {Promise<Blob | null>}
 */
function picture(instance, title) {
  const drawn = instance.renderToCanvas({ pixelRatio: PICTURE_SCALE });
  const margin = PICTURE_MARGIN_PX * PICTURE_SCALE;
  const canvas = element('canvas', {
    width: String(drawn.width + 2 * margin),
    height: String(drawn.height + 4 * margin),
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.fillStyle = ink('card');
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = ink('ink');
  pen.font = `600 ${14 * PICTURE_SCALE}px ${getComputedStyle(document.body).fontFamily}`;
  pen.fillText(title, margin, 2 * margin, drawn.width);
  pen.drawImage(drawn, margin, 3 * margin);
  return new Promise((done) => canvas.toBlob(done));
}

export class ChartFigure {
  #figure = lasting(element('figure'));
  #canvas = lasting(element('div', { role: 'img' }));
  /** @type {any} */
  #instance;
  /** @type {Chart | undefined} */
  #chart;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const observer = new ResizeObserver(async () => {
      const echarts = await loadCharts();
      if (signal.aborted || !this.#canvas.clientWidth) return;
      if (this.#instance) return this.#instance.resize();
      this.#instance = echarts.init(this.#canvas);
      this.#redraw();
    });
    observer.observe(this.#canvas);
    addEventListener('themechange', () => this.#redraw(), { signal });
    signal.addEventListener('abort', () => {
      observer.disconnect();
      this.#instance?.dispose();
    });
  }

  /** What the viewer has zoomed to, or turned off in the legend, stays so. */
  #redraw() {
    if (!this.#instance || !this.#chart) return;
    const before = this.#instance.getOption();
    const option = chartOption(this.#chart);
    const [zoom] = before?.dataZoom ?? [];
    Object.assign(option.legend, { selected: before?.legend[0].selected });
    this.#instance.setOption(option, { notMerge: true });
    if (zoom) this.#instance.dispatchAction({ type: 'dataZoom', start: zoom.start, end: zoom.end });
  }

  /**
   * @param {Chart} chart
   * @param {string | undefined} window The span of time that it covers, in words.
   */
  show(chart, window) {
    const title = inPageWords(chart.title ?? '');
    const isEmpty = !chart.series.some(({ guide, points }) => !guide && points.some(({ y }) => y !== null));
    const isNew = JSON.stringify(chart) !== JSON.stringify(this.#chart);
    const savePicture = async () => {
      const png = await picture(this.#instance, [title, window].filter(Boolean).join(', '));
      if (png) save(png, fileName([chart.name], window, 'png'));
    };
    const saveRows = () => save(csvOf(chartRows(chart)), fileName([chart.name], window, 'csv'));
    const saver = (/** @type {string} */ format, /** @type {() => void} */ click) =>
      !isEmpty &&
      button(format, click, { class: 'button bare', 'aria-label': `Save as ${format}: ${title}` });

    this.#chart = chart;
    this.#canvas.dataset.chart = chart.name;
    this.#canvas.ariaLabel = `Chart: ${title}`;
    this.#canvas.style.height = `${chartHeightPx(chart)}px`;
    patch(
      this.#figure,
      element(
        'figcaption',
        {},
        element('span', {}, title),
        saver('PNG', savePicture),
        saver('CSV', saveRows),
      ),
      isEmpty ? empty('There is nothing to draw.') : this.#canvas,
    );
    if (isNew && !isEmpty) this.#redraw();
    return this.#figure;
  }
}
