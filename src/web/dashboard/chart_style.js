// What all kinds of chart share: colours, axes, tooltips and zoom, as ECharts options.
/** @import {Axis, Series} from './types.js' */
import { element } from './dom.js';
import { brief, capitalised, duration, inPageWords, label, moment, UNKNOWN } from './format.js';
import { isDark } from './theme.js';

// Both stay apart for the common kinds of colour blindness.
const LIGHT = ['#2563c9', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#6f5bb5', '#7a8699'];
const DARK = ['#5b9bf5', '#f0b43c', '#2fc79a', '#e08fbc', '#93d3f7', '#f07f3c', '#a394e6', '#98a4b6'];
const SYMBOLS = ['circle', 'rect', 'triangle', 'diamond'];

/** @param {string} name */
export const ink = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** The parts of capacity that nobody held stay in the background. */
const NEUTRAL = new Map([
  ['free', 'rule'],
  ['the rest', 'rule'],
  ['down', 'quiet'],
]);

/** @param {Series} series */
export function colourOf({ name, style }) {
  const neutral = NEUTRAL.get(String(name));
  return neutral ? ink(neutral) : (isDark() ? DARK : LIGHT)[style % LIGHT.length];
}

/** @param {Series} series */
export const seriesName = ({ name }) => label(name ?? '');

/** @param {Axis} axis */
const isInHours = ({ unit }) => unit === 'h';

/** @param {Series} series */
export const symbolOf = ({ style }) => SYMBOLS[style % SYMBOLS.length];

/**
 * A value on an axis, in words.
 * @param {Axis} axis
 * @param {number | string | null | undefined} value
 */
export function valueText(axis, value) {
  if (value === null || value === undefined) return UNKNOWN;
  if (axis.scale === 'time') return moment(value);
  if (axis.scale === 'duration') return duration(Number(value));
  if (axis.scale === 'category') return label(axis.categories?.[Number(value)] ?? UNKNOWN);
  if (axis.unit === 'h') return duration(Number(value) * 3600);
  return brief(Number(value)) + (axis.unit ? `${axis.unit === '%' ? '' : ' '}${axis.unit}` : '');
}

/** @param {Axis} axis */
export function axisName({ label: text, unit }) {
  const name = text && inPageWords(label(text));
  return capitalised(name && unit && text !== unit ? `${name} (${unit})` : (name ?? unit ?? ''));
}

/** @type {Record<string, string>} */
const AXIS_TYPES = { linear: 'value', duration: 'value', log: 'log', time: 'time', category: 'category' };
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

const STEPS_S = [1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400];
const MOST_STEPS = 7;

/** @param {number} seconds */
const roundStep = (seconds) =>
  STEPS_S.find((step) => seconds / step <= MOST_STEPS) ?? Math.ceil(seconds / MOST_STEPS / 86400) * 86400;

/**
 * An end of an axis that merely fits the data gets no label.
 * @param {number | null} bound
 */
const isRound = (bound) => (bound === null || Number(bound.toPrecision(1)) === bound ? undefined : false);

/** @type {Record<string, (value: number) => string>} */
const TICKS = { linear: (value) => compact.format(value), log: (value) => compact.format(value), duration };
const TIME_TICKS = { year: '{MMM} {yyyy}', month: '{MMM} {yyyy}', day: '{d} {MMM}', hour: '{HH}:{mm}' };
const WAIT_TICKS_H = [1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400].map((s) => s / 3600);
const monthAndYear = new Intl.DateTimeFormat('en', { month: 'short', year: 'numeric' });

/**
 * The months that a chart over time spans: "Nov – Dec 2026".
 * @param {import('./types.js').Chart} chart
 */
export function monthsOf({ x, series }) {
  const times =
    x.scale === 'time'
      ? series.flatMap(({ points }) =>
          points.flatMap((point) => (point.x ? Date.parse(String(point.x)) : [])),
        )
      : [];
  times.sort((a, b) => a - b);
  return times.length ? monthAndYear.formatRange(times[0], times[times.length - 1]) : '';
}

/**
 * @param {Axis} axis
 * @param {{upright?: boolean, fromZero?: boolean, name?: string, most?: number}} [place] `most` is the data's largest value.
 */
export function axisOption(axis, { upright = false, fromZero = false, name = '', most = 0 } = {}) {
  const stepH =
    isInHours(axis) && axis.scale === 'linear' && most > 0 ? roundStep(most * 3600) / 3600 : undefined;
  const isMeasure = !['category', 'time'].includes(axis.scale);
  const isCategory = axis.scale === 'category';
  const ticks = isInHours(axis) && axis.scale === 'log' ? WAIT_TICKS_H : undefined;
  const inMs = (/** @type {number | null} */ bound) =>
    bound === null ? undefined : bound * (axis.scale === 'time' ? 1000 : 1);
  return {
    type: AXIS_TYPES[axis.scale],
    data: axis.categories?.map((category) => label(category ?? 'unknown')),
    inverse: upright && isCategory,
    scale: !(fromZero || axis.from_zero),
    min: inMs(axis.min),
    interval: axis.scale === 'duration' && axis.max ? roundStep(axis.max - (axis.min ?? 0)) : stepH,
    max: inMs(axis.max) ?? (stepH && Math.ceil(most / stepH) * stepH),
    name: isMeasure ? axisName(isInHours(axis) ? { ...axis, unit: null } : axis) : name,
    nameLocation: 'middle',
    nameGap: upright ? 38 : 26,
    nameTextStyle: { color: ink('quiet') },
    axisLine: { show: !isMeasure, lineStyle: { color: ink('rule-strong') } },
    axisTick: { show: false, customValues: ticks },
    axisLabel: {
      color: ink('quiet'),
      hideOverlap: true,
      showMinLabel: isRound(axis.min),
      showMaxLabel: isRound(axis.max),
      customValues: ticks,
      formatter: isInHours(axis)
        ? (/** @type {number} */ hours) => duration(hours * 3600)
        : axis.scale === 'time'
          ? TIME_TICKS
          : TICKS[axis.scale],
      width: upright ? 120 : undefined,
      overflow: 'truncate',
    },
    splitLine: { show: isMeasure, lineStyle: { color: ink('rule') } },
  };
}

/** @param {'horizontal' | 'vertical'} orient */
export const zoomOption = (orient) => ({
  type: 'slider',
  orient,
  ...(orient === 'horizontal' ? { height: 14, bottom: 6 } : { width: 14, right: 2, yAxisIndex: 0 }),
  filterMode: 'none',
  showDetail: false,
  showDataShadow: false,
  brushSelect: false,
  borderColor: 'transparent',
  backgroundColor: ink('wash'),
  fillerColor: ink('accent-wash'),
  handleStyle: { color: ink('card'), borderColor: ink('quiet') },
});

/**
 * An element, not markup, since names come from other people.
 * @param {string} title
 * @param {{name: string, value: string, colour?: string}[]} lines
 */
export function tooltip(title, lines) {
  return element(
    'div',
    { class: 'tip' },
    element('strong', {}, title),
    ...lines.map(({ name, value, colour }) => {
      const swatch = element('i', { hidden: !colour });
      swatch.style.background = colour ?? '';
      return element('div', {}, swatch, element('span', {}, name), element('b', {}, value));
    }),
  );
}
