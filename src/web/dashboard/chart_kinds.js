// Each kind of chart as ECharts options. Every datum carries the document's point, for tooltips.
/** @import {Chart, Point, Series} from './types.js' */
import {
  axisName,
  axisOption,
  colourOf,
  ink,
  monthsOf,
  seriesName,
  symbolOf,
  tooltip,
  valueText,
  zoomOption,
} from './chart_style.js';

/** @typedef {Record<string, any>} Option */

const ROWS_IN_VIEW = 20;
const MOST_MARKED_POINTS = 40;

/** @param {Chart} chart */
const plotted = (chart) => chart.series.filter(({ guide }) => !guide);

/**
 * Categories read best down the side.
 * @param {Chart} chart
 */
const liesFlat = ({ kind, x }) => x.scale === 'category' && ['bar', 'stacked_bar', 'box'].includes(kind);

/**
 * @param {Chart} chart
 * @param {Series} series
 * @param {(point: Point) => unknown[]} [valueOf]
 */
function seriesOption(chart, series, valueOf = ({ x, y }) => (liesFlat(chart) ? [y, x] : [x, y])) {
  const data = series.points.map((point) => ({ value: valueOf(point), point, series }));
  return { name: seriesName(series), color: colourOf(series), data };
}

/**
 * The range about a line, as an outline that runs along its top and back along its bottom.
 * @param {Series} series
 */
function band(series) {
  const points = series.points.filter(({ low, high }) => low !== undefined && high !== undefined);
  const outline = [
    ...points.map(({ x, high }) => [x, high]),
    ...points.map(({ x, low }) => [x, low]).reverse(),
  ];
  const renderItem = (/** @type {Option} */ item, /** @type {Option} */ api) =>
    item.dataIndexInside
      ? null
      : {
          type: 'polygon',
          shape: { points: outline.map((at) => api.coord(at)) },
          style: { fill: colourOf(series), opacity: 0.16 },
        };
  const option = {
    type: 'custom',
    name: seriesName(series),
    color: colourOf(series),
    data: outline,
    renderItem,
  };
  return points.length ? [{ ...option, clip: true, silent: true, tooltip: { show: false } }] : [];
}

/** @param {Chart} chart */
function histogram(chart) {
  /** @type {Map<unknown, number>} */
  const heights = new Map();
  const stacked = (/** @type {Point} */ { low, high, y }) => {
    const base = heights.get(low) ?? 0;
    heights.set(low, base + (y ?? 0));
    return [low, high, base + (y ?? 0), base || (chart.y.scale === 'log' ? null : 0)];
  };
  return plotted(chart).map((series) => ({
    ...seriesOption(chart, series, stacked),
    type: 'custom',
    clip: true,
    encode: { x: [0, 1], y: [2, 3] },
    renderItem: (/** @type {Option} */ { coordSys }, /** @type {Option} */ api) => {
      const [left, top] = api.coord([api.value(0), api.value(2)]);
      const [right, bottom] = api.coord([api.value(1), api.value(3) || api.value(2)]);
      const height = (api.value(3) ? bottom : coordSys.y + coordSys.height) - top;
      return {
        type: 'rect',
        shape: { x: left, y: top, width: Math.max(right - left - 1, 1), height },
        style: { fill: colourOf(series) },
      };
    },
  }));
}

/** @type {Record<string, (chart: Chart) => Option[]>} */
const SERIES_OF_KIND = {
  line: (chart) =>
    plotted(chart).flatMap((series) => [
      {
        ...seriesOption(chart, series),
        type: 'line',
        symbol: symbolOf(series),
        symbolSize: 6,
        sampling: 'minmax',
        showSymbol: series.points.length <= MOST_MARKED_POINTS,
        lineStyle: { width: 1.75 },
      },
      ...band(series),
    ]),
  scatter: (chart) =>
    plotted(chart).map((series) => ({
      ...seriesOption(chart, series),
      type: 'scatter',
      symbol: symbolOf(series),
      symbolSize: 11,
    })),
  bar: (chart) =>
    plotted(chart).map((series) => ({
      ...seriesOption(chart, series),
      type: 'bar',
      barMaxWidth: liesFlat(chart) ? 18 : 48,
      barGap:
        plotted(chart).every(({ points }) => points.length === 1) &&
        liesFlat(chart) &&
        (chart.x.categories?.length ?? 0) > 1
          ? '-100%'
          : '10%',
    })),
  stacked_bar: (chart) => SERIES_OF_KIND.bar(chart).map((series) => ({ ...series, stack: 'all' })),
  histogram,
  box: (chart) =>
    plotted(chart).map((series) => ({
      ...seriesOption(chart, series, ({ x, low, q1, y, q3, high }) => [x, low, q1, y, q3, high]),
      type: 'boxplot',
      boxWidth: [6, 18],
      encode: { y: 0, x: [1, 2, 3, 4, 5] },
      itemStyle: { color: ink('accent-wash'), borderColor: colourOf(series), borderWidth: 1.5 },
    })),
  heat_map: (chart) => [
    {
      type: 'heatmap',
      itemStyle: { borderColor: ink('card'), borderWidth: 2, borderRadius: 3 },
      data: plotted(chart).flatMap(
        (series, row) => seriesOption(chart, series, ({ x, y }) => [x, row, y]).data,
      ),
    },
  ],
};

/**
 * A single point with one coordinate stands for a line right across.
 * @param {Chart} chart
 * @param {Series} series
 */
function guideOption(chart, series) {
  const lineStyle = { color: ink('quiet'), type: 'dashed', width: 1 };
  const label = { show: true, color: ink('quiet'), formatter: () => seriesName(series) };
  const common = { type: 'line', silent: true, symbol: 'none', tooltip: { show: false } };
  const [{ x, y }] = series.points;
  if (series.points.length > 1) {
    const endLabel = {
      ...label,
      align: 'right',
      verticalAlign: 'bottom',
      distance: -4,
      offset: [0, -3],
      fontSize: 10,
    };
    return { ...seriesOption(chart, series), ...common, name: '', lineStyle, endLabel };
  }
  const line = { [(x === null) === liesFlat(chart) ? 'xAxis' : 'yAxis']: x ?? y };
  return {
    ...common,
    // An axis stretches for data, and not for a mark.
    data: x === null && !liesFlat(chart) ? [[plotted(chart)[0]?.points[0]?.x, y]] : [],
    markLine: { symbol: 'none', lineStyle, label: { ...label, position: 'insideEndTop' }, data: [line] },
  };
}

/**
 * @param {Chart} chart
 * @param {{data?: {point?: Point, series: Series}}[]} hits
 */
function describe(chart, hits) {
  const found = hits.flatMap(({ data }) =>
    data?.point && !data.series.guide ? [{ ...data, point: data.point }] : [],
  );
  if (!found.length) return '';
  const { point } = found[0];
  const [xText, yText] = [chart.x, chart.y].map(
    (axis) => (/** @type {Point['x'] | undefined} */ value) => valueText(axis, value),
  );
  if (chart.kind === 'box') {
    const parts = {
      High: point.high,
      'Upper quartile': point.q3,
      Median: point.y,
      'Lower quartile': point.q1,
      Low: point.low,
    };
    return tooltip(
      xText(point.x),
      Object.entries(parts).map(([name, value]) => ({ name, value: yText(value) })),
    );
  }
  const place = chart.kind === 'histogram' ? `${xText(point.low)} to ${xText(point.high)}` : xText(point.x);
  return tooltip(
    [point.label, place].filter(Boolean).join(' · '),
    found.map((hit) => ({
      name: seriesName(hit.series) || axisName(chart.y),
      value: yText(hit.point.y),
      colour: colourOf(hit.series),
    })),
  );
}

/** @param {Chart} chart */
function heatMapFrame(chart) {
  const rows = { ...chart.x, categories: plotted(chart).map(seriesName) };
  const values = plotted(chart).flatMap(({ points }) => points.flatMap(({ y }) => y ?? []));
  const [min, max] = [chart.y.min ?? Math.min(...values), chart.y.max ?? Math.max(...values)];
  return {
    xAxis: axisOption(chart.x),
    yAxis: axisOption(rows, { upright: true }),
    visualMap: {
      min,
      max,
      orient: 'horizontal',
      left: 'center',
      bottom: 0,
      itemWidth: 10,
      textStyle: { color: ink('quiet') },
      text: [max, min].map((value) => valueText(chart.y, value)),
      inRange: { color: [ink('accent-wash'), ink('accent')] },
    },
  };
}

/** @param {Chart} chart */
function frame(chart) {
  const fromZero = !['line', 'scatter'].includes(chart.kind);
  if (chart.kind === 'heat_map') return heatMapFrame(chart);
  // The top of a stack is not among its points.
  const points = ['stacked_bar', 'histogram'].includes(chart.kind)
    ? []
    : chart.series.flatMap((series) => series.points);
  const most = points.reduce((largest, { y, high }) => Math.max(largest, y ?? 0, high ?? 0), 0);
  if (!liesFlat(chart)) {
    const yAxis = axisOption(chart.y, { upright: true, fromZero, most });
    return {
      xAxis: axisOption(chart.x, { name: monthsOf(chart) }),
      yAxis,
      dataZoom: [zoomOption('horizontal')],
    };
  }
  const isLong = (chart.x.categories?.length ?? 0) > ROWS_IN_VIEW;
  const dataZoom = isLong ? [{ ...zoomOption('vertical'), endValue: ROWS_IN_VIEW - 1 }] : [];
  return {
    xAxis: axisOption(chart.y, { fromZero, most }),
    yAxis: axisOption(chart.x, { upright: true }),
    dataZoom,
  };
}

/** @param {Chart} chart */
const hasLegend = (chart) => chart.kind !== 'heat_map' && plotted(chart).length > 1;

/** @param {Chart} chart */
export function chartHeightPx(chart) {
  if (chart.kind === 'heat_map') return 90 + 28 * plotted(chart).length;
  if (!liesFlat(chart)) return 320;
  const rowPx = chart.kind === 'bar' && plotted(chart).length > 1 ? 36 : 28;
  return (hasLegend(chart) ? 100 : 70) + rowPx * Math.min(chart.x.categories?.length ?? 0, ROWS_IN_VIEW);
}

/** @param {Chart} chart */
export function chartOption(chart) {
  const guides = chart.series.filter((series) => series.guide && series.points.length);
  const names = plotted(chart).map(seriesName);
  return {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: {
      left: 4,
      right: 24,
      top: hasLegend(chart) ? 36 : 16,
      bottom: liesFlat(chart) ? 4 : 34,
      outerBoundsMode: 'same',
      outerBoundsContain: 'all',
    },
    legend: {
      show: hasLegend(chart),
      data: names,
      type: 'scroll',
      top: 0,
      left: 0,
      itemWidth: 14,
      itemHeight: 10,
      textStyle: { color: ink('ink') },
      pageTextStyle: { color: ink('quiet') },
      pageIconColor: ink('quiet'),
    },
    tooltip: {
      trigger: ['line', 'bar', 'stacked_bar'].includes(chart.kind) ? 'axis' : 'item',
      axisPointer: { type: chart.kind === 'line' ? 'line' : 'shadow' },
      confine: true,
      backgroundColor: ink('card'),
      borderColor: ink('rule-strong'),
      formatter: (/** @type {any} */ hits) => describe(chart, [hits].flat()),
    },
    ...frame(chart),
    series: [...SERIES_OF_KIND[chart.kind](chart), ...guides.map((series) => guideOption(chart, series))],
  };
}
