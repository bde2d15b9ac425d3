import { didYouMean, type Path } from '../../diagnostics/diagnostic.js';
import { isObject, valueAt, type JsonObject } from '../../diagnostics/json.js';
import { entryOf, firstListIn, isListOfObjects, shapeAt } from '../drawing.js';
import { entriesIn, listOf } from '../schema-walk.js';
import type { Shape } from '../shape.js';
import type { Violation, Rule } from './rule.js';

interface Kind {
  readonly name: string;
  fits(shape: Shape): boolean;
}

const ofType = (name: string, ...types: string[]): Kind => ({
  name,
  fits: (shape) => shape.types.size === 0 || types.some((type) => shape.types.has(type)),
});
const isDate = ({ schemas }: Shape): boolean => schemas.some(({ schema }) => String(schema.format).startsWith('date'));

const ANY: Kind = { name: 'a value', fits: () => true };
const OBJECT = ofType('an object', 'object');
const SINGLE = ofType('a single value', 'string', 'number', 'integer', 'boolean');
// Money is a decimal string.
const NUMERIC = ofType('a number or an amount', 'string', 'number', 'integer');
const FIGURE: Kind = { ...NUMERIC, fits: (shape) => NUMERIC.fits(shape) && !isDate(shape) };
const LIST: Kind = {
  name: 'a list of objects',
  fits: (shape) => ofType('', 'array').fits(shape) && OBJECT.fits(shape.item(0)),
};
const CARDS: Kind = { name: 'an object or a list of objects', fits: (shape) => OBJECT.fits(shape) || LIST.fits(shape) };
const SUM: Kind = {
  name: 'an amount or a list of objects',
  fits: (shape) => FIGURE.fits(shape) || isListOfObjects(shape),
};

type Start = 'result' | 'record' | 'row' | 'card' | 'arguments';

/** For each key of a view: where the names in it are looked up, and what they must be. */
const NAMES: Record<string, readonly [Start, Kind]> = {
  record: ['result', OBJECT],
  rows: ['record', LIST],
  heading: ['record', SINGLE],
  cards: ['record', CARDS],
  previous_cards: ['record', CARDS],
  sums: ['record', SUM],
  hide: ['record', ANY],
  figures: ['card', FIGURE],
  first: ['row', ANY],
  x: ['row', SINGLE],
  y: ['row', FIGURE],
  series: ['row', SINGLE],
  previous: ['row', OBJECT],
  y_from: ['arguments', SINGLE],
};

const NEEDS: Record<string, readonly string[]> = { line: ['x', 'y'], bar: ['x', 'y'], heatmap: ['x', 'y', 'series'] };

const problem = (path: Path, message: string, fix: string): Violation => ({ rule: 'invalid-view', path, message, fix });
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function checkName(name: string, from: Shape, start: Start, kind: Kind, path: Path): Violation[] {
  const shape = shapeAt(from, name);
  if (shape) return kind.fits(shape) ? [] : [problem(path, `"${name}" is not ${kind.name}.`, `Name ${kind.name}.`)];
  const steps = name.split('.');
  const known = entryOf(steps.length > 1 ? shapeAt(from, steps.slice(0, -1).join('.')) : from)?.keys ?? from.keys;
  const where = start === 'arguments' ? 'input_schema' : start === 'row' ? 'a row in output_schema' : 'output_schema';
  const guess = didYouMean(steps.at(-1) ?? name, known).trim();
  return [problem(path, `"${name}" is not a key of ${where}.`, guess || `Use one of: ${known.join(', ')}.`)];
}

function checkWhen(when: unknown, input: Shape, path: Path): Violation[] {
  return entriesIn(when).flatMap(([name, values]) => {
    const choices = input.property(name)?.schemas.flatMap(({ schema }) => listOf(schema.enum)) ?? [];
    const wrong = [values].flat().filter((value) => choices.length > 0 && !choices.includes(value));
    return [
      ...checkName(name, input, 'arguments', SINGLE, [...path, name]),
      ...wrong.map((value) =>
        problem([...path, name], `${name} is never ${JSON.stringify(value)}.`, `Use one of: ${choices.join(', ')}.`),
      ),
    ];
  });
}

/** `view` may be wrong anywhere: what the manifest's schema refuses is passed over here. */
export function viewProblems(view: unknown, output: Shape, input: Shape): Violation[] {
  if (!isObject(view)) return [];
  const record = shapeAt(output, textOf(view.record));
  const rowsKey = textOf(view.rows) ?? (record && firstListIn(record));
  const rows = rowsKey === undefined ? undefined : shapeAt(record, rowsKey);
  const starts: Record<Start, Shape | undefined> = {
    result: output,
    record,
    row: rows && LIST.fits(rows) ? rows.item(0) : undefined,
    card: entryOf(shapeAt(record, textOf(view.cards))),
    arguments: input,
  };

  const checkPart = (part: JsonObject, path: Path): Violation[] => [
    ...Object.entries(NAMES).flatMap(([key, [start, kind]]) =>
      [part[key]].flat().flatMap((name, index) => {
        const [from, place] = [starts[start], Array.isArray(part[key]) ? [key, index] : [key]];
        return from && typeof name === 'string' ? checkName(name, from, start, kind, [...path, ...place]) : [];
      }),
    ),
    ...[
      ...listOf(valueAt(NEEDS, [String(part.chart)])),
      ...(valueAt(NEEDS, [String(part.chart)]) && !rowsKey ? ['rows'] : []),
    ]
      .map(String)
      .filter((key) => (part[key] ?? view[key]) === undefined)
      .map((key) => problem([...path, 'chart'], `A ${String(part.chart)} chart needs "${key}".`, `Add ${key}.`)),
    ...checkWhen(part.when, input, [...path, 'when']),
  ];
  return [
    ...checkPart(view, ['view']),
    ...entriesIn(view.headings_from).flatMap(([column, name]) => {
      const path = ['view', 'headings_from', column];
      return [
        ...(starts.row ? checkName(column, starts.row, 'row', SINGLE, path) : []),
        ...(typeof name === 'string' ? checkName(name, input, 'arguments', SINGLE, path) : []),
      ];
    }),
    ...listOf(view.cases).flatMap((one, index) => (isObject(one) ? checkPart(one, ['view', 'cases', index]) : [])),
    ...('previous_cards' in view && !('cards' in view)
      ? [problem(['view', 'previous_cards'], 'previous_cards needs "cards".', 'Add cards.')]
      : []),
  ];
}

/** With `uses` there is no schema yet, and the view is judged when the two are linked. */
export const viewKeys: Rule = ({ data, output, input }) =>
  output && input ? viewProblems(data.view, output, input) : [];
