import type { JsonObject } from '../diagnostics/json.js';
import type { View as DeclaredView } from './manifest.gen.js';
import type { Manifest } from './manifest.js';
import type { Shape } from './shape.js';

/** A manifest's `view`, once the arguments have chosen among its cases. */
export type View = Omit<DeclaredView, 'cases' | 'y_from' | 'headings_from'>;

/** How to draw one result. It holds nothing of the shop's. */
export interface Drawing {
  readonly title: string;
  readonly view: View;
  /** What a column holds in this call, such as `product` for `label`. */
  readonly headings?: Readonly<Record<string, string>>;
}

export const isListOfObjects = (shape: Shape | undefined): shape is Shape =>
  shape !== undefined && shape.types.has('array') && shape.item(0).types.has('object');

/** By the schema, so that an empty list is not passed over for the next one. */
export const firstListIn = (shape: Shape): string | undefined =>
  shape.keys.find((key) => isListOfObjects(shape.property(key)));

/** `path` is keys with dots between them. It steps through a list to its entries. */
export const shapeAt = (root: Shape | undefined, path: string | undefined): Shape | undefined =>
  (path?.split('.') ?? []).reduce((shape, key) => entryOf(shape)?.property(key), root);

export const entryOf = (shape: Shape | undefined): Shape | undefined =>
  shape?.types.has('array') ? shape.item(0) : shape;

export function drawingOf({ label, view: declared = {}, output }: Manifest, input: JsonObject): Drawing {
  const { cases = [], y_from: yFrom, headings_from: headingsFrom = {}, ...usual } = declared;
  const matches = ([name, values]: [string, unknown]): boolean => [values].flat().includes(input[name]);
  const { when: _when, ...changes } = cases.find(({ when }) => Object.entries(when).every(matches)) ?? {};
  const record = shapeAt(output.shape, usual.record);
  const view: View = { rows: record && firstListIn(record), ...usual, ...changes };

  const named = yFrom === undefined ? undefined : input[yFrom];
  const figure = entryOf(shapeAt(record, view.rows))?.keys.find(
    (key) => typeof named === 'string' && key === named.trim().toLowerCase(),
  );
  const headings = Object.entries(headingsFrom).flatMap(([column, name]) => {
    const value = input[name];
    return typeof value === 'string' ? [[column, value] as const] : [];
  });
  return {
    title: label,
    headings: Object.fromEntries(headings),
    view: figure === undefined ? view : { ...view, y: [figure] },
  };
}
