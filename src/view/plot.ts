// What a chart shows. Every point is one cell of one row: nothing is ever added up here.
import type { Drawing, View } from '../manifest/drawing.js';
import { isUnit, partOf, stepsAround, unitOf, type Period, type Unit } from './calendar.js';
import { currencyOf, figuresIn, groupsOf, inNaturalOrder, numberOf, textOf, type Row, type Table } from './table.js';

/** As many as the style sheet has colours. */
const MOST_LINES = 8;

/** What a chart knows beside its rows. */
export interface Setting extends Pick<Drawing, 'view' | 'headings'> {
  readonly period?: Period;
  /** Days with no row may then have been cut off. */
  readonly isCut: boolean;
}

/** The rows of one currency, which get an axis of their own. */
export interface Plot {
  readonly currency: string;
  readonly rows: readonly Row[];
  /** Rows that are in no group, such as "No product". Beside the groups they would look like the largest of them. */
  readonly ungrouped: readonly Row[];
  readonly x: string;
  readonly y: readonly string[];
  readonly series?: string;
  readonly previous?: string;
  /** The series that a line chart draws, the same in every currency so that each has one colour. */
  readonly drawnSeries: readonly string[];
  readonly setting: Setting;
}

export interface Step {
  readonly key: string;
  readonly name: string;
  /** The period covers only some of its days, which its name then says. */
  readonly isPartial: boolean;
}

export interface Grid {
  readonly xs: readonly Step[];
  readonly unit?: Unit;
  /** Each has one place for each of `xs`. */
  readonly series: readonly {
    readonly id: string;
    readonly name: string;
    readonly rows: readonly (Row | undefined)[];
  }[];
}

/** The view's figures that the rows have, or else their first: a caller may have asked for other columns. */
export function figuresToDraw(table: Table, { y = [] }: View): string[] {
  const present = y.filter((key) => table.rows.some((row) => row.has(key)));
  return present.length > 0 ? present : figuresIn(table).slice(0, 1);
}

/** Two products can share a `label`, and Monday does not sort first. The `key` beside a label settles both. */
const keyColumnOf = (column: string): string => column.replace(/label$/, 'key');
const keyOf = (row: Row, column: string): string => textOf(row.get(keyColumnOf(column)) ?? row.get(column));
const idOf = (row: Row, column: string): string => JSON.stringify([keyOf(row, column), row.get(column)]);

export const isUngrouped = (row: Row, column = ''): boolean =>
  column.endsWith('label') && row.get(keyColumnOf(column)) === null;

export function plotsOf({ rows }: Table, setting: Setting, y: readonly string[]): Plot[] {
  const { x = '', series, previous, chart } = setting.view;
  const isApart = (row: Row): boolean => chart !== 'heatmap' && (isUngrouped(row, x) || isUngrouped(row, series));
  const plots = [...groupsOf(rows, currencyOf)].map(([currency, own]) => {
    const splits = own.some((row) => series !== undefined && row.has(series) && row.get(series) !== currency);
    const ungrouped = own.every(isApart) ? [] : own.filter(isApart);
    const grouped = ungrouped.length > 0 ? own.filter((row) => !isApart(row)) : own;
    return { currency, rows: grouped, ungrouped, x, y, previous, setting, series: splits ? series : undefined };
  });
  const drawnSeries = largestSeries(plots, Math.max(1, Math.floor(MOST_LINES / y.length)));
  return plots.map((plot) => ({ ...plot, drawnSeries }));
}

/** Amounts in two currencies cannot be compared, so the currencies take turns to name their next largest. */
function largestSeries(plots: readonly Omit<Plot, 'drawnSeries'>[], most: number): string[] {
  const ofPlots = plots.map(({ rows, series = '', y }) =>
    [...groupsOf(rows, (row) => idOf(row, series))].map(([id, own]) => ({
      id,
      size: own.flatMap((row) => y.map((key) => Math.abs(numberOf(row.get(key)) ?? 0))).reduce((a, b) => a + b, 0),
    })),
  );
  const inTurns = ofPlots
    .flatMap((own) => own.toSorted((a, b) => b.size - a.size).map(({ id }, rank) => ({ id, rank })))
    .toSorted((a, b) => a.rank - b.rank);
  const chosen = [...new Set(inTurns.map(({ id }) => id))].slice(0, most);
  return [...new Set(ofPlots.flat().map(({ id }) => id))].filter((id) => chosen.includes(id));
}

const groupNamedBy = ({ headings }: Setting, column: string): string | undefined =>
  headings?.[column] ?? headings?.[column.replace(/key$/, 'label')];

function stepOf(setting: Setting, column: string, key: string, name: string): Step {
  const [unit, { period }] = [groupNamedBy(setting, column), setting];
  const part = isUnit(unit) && period ? partOf(key, unit, period) : undefined;
  return { key, name: part ? `${name} (${part})` : name, isPartial: part !== undefined };
}

export const nameIn = ({ setting }: Plot, row: Row, column: string): string =>
  stepOf(setting, column, keyOf(row, column), textOf(row.get(column))).name;

function axisOf({ rows }: Plot, column: string): { id: string; key: string; rows: Row[] }[] {
  const groups = [...groupsOf(rows, (row) => idOf(row, column))];
  const entries = groups.map(([id, own]) => ({ id, key: keyOf(own[0] as Row, column), rows: own }));
  const hasOwnOrder = entries.every(({ key }) => /^(\d+|\d{4}-[\dQW].*)$/.test(key));
  return hasOwnOrder ? entries.toSorted((a, b) => inNaturalOrder(a.key, b.key)) : entries;
}

/** An axis of time also has the steps that no row has, or a line would run on across them. */
function xAxisOf(plot: Plot): { unit?: Unit; entries: { step: Step; rows: Row[] }[] } {
  const { x, setting } = plot;
  const found = axisOf(plot, x);
  const [keys, named] = [found.map(({ key }) => key), groupNamedBy(setting, x)];
  const byKey = new Map(found.map((entry) => [entry.key, entry]));
  const unit = byKey.size === found.length ? unitOf(keys, named) : undefined;
  const period = isUnit(named) && !setting.isCut ? setting.period : undefined;
  const all = unit ? stepsAround(keys, unit, period).map((key) => byKey.get(key) ?? { key, rows: [] }) : found;
  const entries = all.map(({ key, rows }) => ({
    step: stepOf(setting, x, key, rows[0] ? textOf(rows[0].get(x)) : key),
    rows,
  }));
  return { unit, entries };
}

/** Undefined if two rows fall on one point, since drawing either would hide the other. */
export function gridOf(plot: Plot): Grid | undefined {
  const { series = '' } = plot;
  const { unit, entries: xs } = xAxisOf(plot);
  const places = new Map(xs.flatMap((entry, place) => entry.rows.map((row) => [row, place] as const)));
  const lines = axisOf(plot, series).map(({ id, rows: own }) => {
    const byPlace = new Map(own.map((row) => [places.get(row), row]));
    const name = nameIn(plot, own[0] as Row, series);
    return { id, name, rows: xs.map((_, place) => byPlace.get(place)), isWhole: byPlace.size === own.length };
  });
  return lines.every(({ isWhole }) => isWhole) ? { xs: xs.map(({ step }) => step), unit, series: lines } : undefined;
}
