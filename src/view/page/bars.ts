import { nameIn, type Plot } from '../plot.js';
import { labelOf, numberOf, type Row } from '../table.js';
import { element } from './dom.js';
import { shown } from './tables.js';

/** Enough for the hours of a day. */
const MOST_BARS = 24;

/** Bars lie on their side as plain elements, so that a long name wraps and a screen reader reads each figure. */
export function drawBars(plot: Plot): HTMLElement[] {
  const { rows: all, x, y, series, previous } = plot;
  const rows = all.slice(0, MOST_BARS);
  const earlier = `${previous}.${y[0]}`;
  const measures = [
    ...y.map((key, index) => ({ key, name: labelOf(key), className: `colour-${index % 8}` })),
    ...(y.length === 1 && rows.some((row) => row.has(earlier))
      ? [{ key: earlier, name: 'Previous period', className: 'previous' }]
      : []),
  ];
  const values = rows.flatMap((row) => measures.map(({ key }) => numberOf(row.get(key)) ?? 0));
  const least = Math.min(0, ...values);
  const span = Math.max(0, ...values) - least || 1;

  function barOf(row: Row, { key, className }: (typeof measures)[number]): HTMLElement[] {
    const value = numberOf(row.get(key)) ?? 0;
    const bar = element('i', { className: value < 0 && className !== 'previous' ? 'negative' : className });
    bar.style.marginLeft = `${(100 * (Math.min(value, 0) - least)) / span}%`;
    bar.style.width = `${(100 * Math.abs(value)) / span}%`;
    const text = element(
      'span',
      { className: className === 'previous' ? 'figure faint' : 'figure' },
      shown(row.get(key)),
    );
    return [element('span', { className: 'track' }, bar), text];
  }
  const nameOf = (row: Row): string =>
    [x, ...(series ? [series] : [])]
      .map((key) => shown(typeof row.get(key) === 'string' ? nameIn(plot, row, key) : row.get(key)))
      .join(' · ');
  const items = rows.map((row) =>
    element(
      'li',
      {},
      element('span', { className: 'name' }, nameOf(row)),
      ...measures.flatMap((one) => barOf(row, one)),
    ),
  );
  const legend = measures.map(({ name, className }) => element('span', {}, element('i', { className }), name));
  const remark =
    all.length > rows.length ? `The first ${rows.length} of ${all.length} rows. The table has them all.` : '';
  return [
    element('ul', { className: 'bars' }, ...items),
    element('p', { className: 'legend' }, ...(measures.length > 1 ? legend : [])),
    element('p', { className: 'faint' }, remark),
  ];
}
