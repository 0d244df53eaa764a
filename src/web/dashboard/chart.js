// A chart's life on the page: it follows its size and the theme, and ends with the visit.
/** @import {Chart} from './types.js' */
import { chartHeightPx, chartOption } from './chart_kinds.js';
import { element } from './dom.js';
import { empty } from './states.js';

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
 * @param {Chart} chart
 * @param {AbortSignal} signal
 */
export function chartFigure(chart, signal) {
  const caption = element('figcaption', {}, chart.title);
  const canvas = element('div', {
    role: 'img',
    'aria-label': `Chart: ${chart.title}`,
    'data-chart': chart.name,
  });
  if (!chart.series.some(({ guide, points }) => !guide && points.some(({ y }) => y !== null))) {
    return element('figure', {}, caption, empty('There is nothing to draw.'));
  }
  /** @type {any} */
  let instance;
  const redraw = () => instance?.setOption(chartOption(chart), { notMerge: true });
  const observer = new ResizeObserver(async () => {
    const echarts = await loadCharts();
    if (signal.aborted || !canvas.clientWidth) return;
    if (instance) return instance.resize();
    instance = echarts.init(canvas);
    redraw();
  });
  canvas.style.height = `${chartHeightPx(chart)}px`;
  observer.observe(canvas);
  addEventListener('themechange', redraw, { signal });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    instance?.dispose();
  });
  return element('figure', {}, caption, canvas);
}
