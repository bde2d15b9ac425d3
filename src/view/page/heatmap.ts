import type { Grid, Plot } from '../plot.js';
import { numberOf, type Row } from '../table.js';
import { element } from './dom.js';
import { scroller, shown } from './tables.js';

/** A sparse result of a few thousand rows can span millions of cells. */
const MOST_CELLS = 20_000;
/** In per cent. Text stays readable on it in both themes. */
const DEEPEST_TINT = 55;

export function drawHeatmap({ rows, y: [figure = ''] }: Plot, { xs, series }: Grid): HTMLElement[] {
  if (xs.length * series.length > MOST_CELLS)
    return [element('p', { className: 'empty' }, 'There are too many cells for a heatmap.')];
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(numberOf(row.get(figure)) ?? 0)), 0) || 1;
  function cellOf(row: Row | undefined): HTMLElement {
    const value = numberOf(row?.get(figure)) ?? 0;
    const cell = element('td', { className: 'figure' }, row && shown(row.get(figure)));
    const tint = (DEEPEST_TINT * Math.abs(value)) / largest;
    cell.style.background = `color-mix(in srgb, var(${value < 0 ? '--loss' : '--colour-0'}) ${tint.toFixed(1)}%, transparent)`;
    return cell;
  }
  const heads = xs.map(({ name }) => element('th', { scope: 'col', className: 'figure' }, shown(name)));
  const lines = series.map(({ name, rows: own }) =>
    element('tr', {}, element('th', { scope: 'row' }, shown(name)), ...own.map(cellOf)),
  );
  const head = element('thead', {}, element('tr', {}, element('td'), ...heads));
  return [scroller('Heatmap', element('table', { className: 'heatmap' }, head, element('tbody', {}, ...lines)))];
}
