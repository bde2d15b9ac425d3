import { figuresToDraw, gridOf, isUngrouped, plotsOf, type Grid, type Plot, type Setting } from '../plot.js';
import { figuresIn, labelOf, numberOf, textOf, type Row, type Table } from '../table.js';
import { drawBars } from './bars.js';
import { element } from './dom.js';
import { drawHeatmap } from './heatmap.js';
import { drawLine } from './line.js';

const instead = (reason: string): HTMLElement[] => [element('p', { className: 'empty' }, reason)];

const onGrid =
  (draw: (plot: Plot, grid: Grid) => HTMLElement[]) =>
  (plot: Plot): HTMLElement[] => {
    const grid = gridOf(plot);
    return grid ? draw(plot, grid) : instead('Several rows fall on one point, so there is no chart.');
  };

const CHARTS = { line: onGrid(drawLine), bar: drawBars, heatmap: onGrid(drawHeatmap) };

function remarkOnUngrouped({ ungrouped, x, series = '', y: [figure = ''] }: Plot): string {
  const nameOf = (row: Row): string => textOf(row.get(isUngrouped(row, x) ? x : series));
  const [only, another] = ungrouped;
  if (!only) return '';
  const what = another
    ? [...new Set(ungrouped.map(nameOf))].join(', ')
    : `${nameOf(only)} (${textOf(only.get(figure))})`;
  return `Not drawn, since it is in no group: ${what}. The table has it.`;
}

/** One chart for each currency, and a choice of the figure. */
export function drawCharts(table: Table, setting: Setting): HTMLElement | undefined {
  const { view } = setting;
  const { chart = 'none' } = view;
  const usual = figuresToDraw(table, view).slice(0, chart === 'heatmap' ? 1 : undefined);
  if (chart === 'none' || usual.length === 0) return undefined;
  const nameOf = (y: readonly string[]): string => y.map(labelOf).join(', ');

  const figureFor = (plot: Plot): HTMLElement => {
    const hasNumbers = plot.rows.some((row) => plot.y.some((key) => numberOf(row.get(key)) !== undefined));
    return element(
      'figure',
      {},
      element('figcaption', {}, [nameOf(plot.y), plot.currency].filter(Boolean).join(' · ')),
      ...(hasNumbers ? CHARTS[chart](plot) : instead('These rows have no such figure to draw.')),
      element('p', { className: 'faint' }, remarkOnUngrouped(plot)),
    );
  };
  const figures = element('div', {}, ...plotsOf(table, setting, usual).map(figureFor));

  const others = figuresIn(table).filter(
    (key) => !key.startsWith(`${view.previous}.`) && key !== view.x && key !== view.series,
  );
  const choices = [usual, ...others.filter((key) => key !== usual.join()).map((key) => [key])];
  const picker = element(
    'select',
    { ariaLabel: 'Figure to draw' },
    ...choices.map((y) => element('option', {}, nameOf(y))),
  );
  picker.addEventListener('change', () =>
    figures.replaceChildren(...plotsOf(table, setting, choices[picker.selectedIndex] ?? usual).map(figureFor)),
  );
  return element('section', { className: 'charts' }, choices.length > 1 && picker, figures);
}
