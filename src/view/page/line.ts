import uPlot from 'uplot';
import { startOf } from '../calendar.js';
import type { Grid, Plot, Step } from '../plot.js';
import { labelOf, numberOf, type Cell } from '../table.js';
import { element } from './dom.js';
import { shown } from './tables.js';

const COLOURS = 8;
const HEIGHT = 220;
const TICK_SPACE = 96;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

interface Line {
  readonly name: string;
  readonly cells: readonly (Cell | undefined)[];
  readonly isPrevious?: boolean;
  readonly colour?: number;
}

function linesOf({ y, series, previous, drawnSeries }: Plot, grid: Grid): Line[] {
  const drawn = grid.series.filter(({ id }) => drawnSeries.includes(id));
  const lines = drawn.flatMap(({ id, name, rows }) =>
    y.slice(0, COLOURS).map((figure, index) => ({
      name: series === undefined ? labelOf(figure) : y.length > 1 ? `${name}: ${labelOf(figure)}` : shown(name),
      cells: rows.map((row) => row?.get(figure)),
      colour: drawnSeries.indexOf(id) * y.length + index,
    })),
  );
  const earlier = drawn[0]?.rows.map((row) => row?.get(`${previous}.${y[0]}`)) ?? [];
  const isCompared = lines.length === 1 && earlier.some((cell) => cell !== undefined);
  return isCompared ? [...lines, { name: 'Previous period', cells: earlier, isPrevious: true }] : lines;
}

/** Months differ in length, and an axis that is too long to fill in still leaves room for what it lacks. */
const placesOf = ({ xs, unit }: Grid): number[] => xs.map(({ key }, index) => (unit ? startOf(key) : index));

function remarksOn({ y }: Plot, { xs, series, unit }: Grid, lines: readonly Line[]): string[] {
  const [all, drawn] = [series.length * y.length, lines.filter(({ isPrevious }) => !isPrevious)];
  const partial = xs.flatMap(({ isPartial, name }) => (isPartial ? name : []));
  return [
    all > drawn.length ? `This shows ${drawn.length} of ${all} lines, among the largest. The table has them all.` : '',
    unit && drawn.some(({ cells }) => cells.includes(undefined)) ? `A line has a gap where a ${unit} has no row.` : '',
    partial.length > 0 ? `* Only part of a ${unit}, and drawn hollow: ${partial.join(' and ')}.` : '',
  ].filter(Boolean);
}

const tickOf = (step: Step | undefined): string => (step?.isPartial ? `${step.key}*` : shown(step?.name).slice(0, 16));

function ticksOf(places: readonly number[], width: number): number[] {
  const gap = (((places.at(-1) ?? 0) - (places[0] ?? 0)) * TICK_SPACE) / Math.max(width, 1);
  const ticks: number[] = [];
  for (const place of places) if (place - (ticks.at(-1) ?? -Infinity) >= gap) ticks.push(place);
  return ticks;
}

export function drawLine(plot: Plot, grid: Grid): HTMLElement[] {
  const lines = linesOf(plot, grid);
  const places = placesOf(grid);
  const last = places.length - 1;
  const entries = lines.map((line) => ({
    line,
    swatch: element('i', { className: line.isPrevious ? 'previous' : `colour-${line.colour}` }),
    value: element('b'),
  }));
  const when = element('span');
  const legend = element(
    'p',
    { className: 'legend', ariaLive: 'polite' },
    when,
    ...entries.map(({ line, swatch, value }) => element('span', {}, swatch, `${line.name} `, value)),
  );
  const frame = element('div', {
    className: 'line',
    tabIndex: 0,
    role: 'img',
    ariaLabel: 'Line chart. The arrow keys read its points.',
  });
  let current = last;
  function read(index: number): void {
    current = index;
    when.textContent = shown(grid.xs[index]?.name);
    for (const { line, value } of entries) value.textContent = shown(line.cells[index]);
  }
  read(last);

  const colourOf = (source: Element) => (): string => getComputedStyle(source).color;
  const axis = { stroke: colourOf(frame), ticks: { show: false }, font: '12px system-ui, sans-serif' };
  // A later series is painted over an earlier one, and the previous period belongs behind.
  const painted = entries.toReversed();
  const partial = grid.xs.flatMap(({ isPartial }, index) => (isPartial ? index : []));
  const options = (width: number): uPlot.Options => ({
    width,
    height: HEIGHT,
    padding: [10, 36, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: (_, min, max) => (min === max ? [min - 1, max + 1] : [min, max]) },
      y: { range: (_, min, max) => uPlot.rangeNum(Math.min(min, 0), Math.max(max, min < 0 ? 0 : 1), 0.1, true) },
    },
    axes: [
      {
        ...axis,
        size: 28,
        grid: { show: false },
        splits: (chart) => ticksOf(places, chart.width - TICK_SPACE),
        values: (_, ticks) => ticks.map((tick) => tickOf(grid.xs[places.indexOf(tick)])),
      },
      { ...axis, grid: { stroke: '#8883', width: 1 }, values: (_, ticks) => ticks.map((tick) => compact.format(tick)) },
    ],
    series: [
      {},
      // A step that is only partly in the period hangs on by a dotted line, so that it does not read as a fall.
      ...painted.map(({ swatch }) => ({
        stroke: colourOf(swatch),
        width: 1.5,
        dash: [2, 3],
        points: { show: true, size: 8, width: 1.5, fill: 'transparent', filter: partial },
      })),
      ...painted.map(({ line, swatch }) => ({
        stroke: colourOf(swatch),
        width: line.isPrevious ? 1.5 : 2,
        dash: line.isPrevious ? [5, 4] : [],
        // A point with a gap on each side has no line to show it.
        points: { show: last < 14 || line.cells.includes(undefined), size: 5, fill: colourOf(swatch) },
      })),
    ],
    hooks: { setCursor: [({ cursor }) => read(cursor.idx ?? current)] },
  });
  const valuesWhere = (isDrawn: (index: number) => boolean): (number | null)[][] =>
    painted.map(({ line }) => line.cells.map((cell, index) => (isDrawn(index) ? (numberOf(cell) ?? null) : null)));
  const data: uPlot.AlignedData = [
    places,
    ...valuesWhere((index) => partial.some((one) => Math.abs(one - index) <= 1)),
    ...valuesWhere((index) => !partial.includes(index)),
  ];

  let chart: uPlot | undefined;
  const sizes = new ResizeObserver(() => {
    const width = frame.clientWidth;
    if (!frame.isConnected) {
      sizes.disconnect();
      chart?.destroy();
    } else if (chart && width > 0) chart.setSize({ width, height: HEIGHT });
    else if (width > 0) chart = new uPlot(options(width), data, frame);
  });
  sizes.observe(frame);
  // A canvas knows nothing of themes. The frame's colour has a transition, whose end says that the theme changed.
  frame.addEventListener('transitionend', () => chart?.redraw(false));
  frame.addEventListener('keydown', (event) => {
    const step = KEY_STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.min(Math.max(current + step, 0), last);
    chart?.setCursor({ left: chart.valToPos(places[index] ?? 0, 'x'), top: 0 });
    read(index);
  });

  return [frame, legend, element('p', { className: 'faint' }, remarksOn(plot, grid, lines).join(' '))];
}
