import type { Path } from '../diagnostics/diagnostic.js';
import { isObject, type JsonObject } from '../diagnostics/json.js';
import { applicable, entriesIn, listOf, type Placed } from './schema-walk.js';

/** What a schema says of one value, with `$ref` and the combinators flattened. */
export interface Shape {
  readonly schemas: readonly Placed[];
  /** Empty when any type will do. */
  readonly types: ReadonlySet<string>;
  readonly keys: readonly string[];
  readonly required: ReadonlySet<string>;
  /** Whether an object here keeps keys that are not listed. */
  readonly isOpen: boolean;
  readonly isMoney: boolean;
  /** Whether it can be free text, and not only a number, a date, an amount or one of some choices. */
  readonly mayBeText: boolean;
  /** The values of its `enum` or `const`. */
  readonly choices: ReadonlySet<unknown>;
  /** Undefined for a key that does not belong here. */
  property(key: string): Shape | undefined;
  /** The shape of the keys that are not listed. */
  rest(): Shape;
  item(index: number): Shape;
}

function typesOf({ schema }: Placed): string[] {
  if (schema.type !== undefined) return [schema.type, ...(schema.nullable === true ? ['null'] : [])].flat() as string[];
  const values = 'const' in schema ? [schema.const] : listOf(schema.enum);
  return values.map((value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value));
}

export const isDateSchema = ({ format }: JsonObject): boolean =>
  format === 'date' || format === 'date-time' || format === 'time';

const admitsText = ({ schema }: Placed): boolean =>
  [schema.type].flat().some((type) => type === 'string' || type === 'object' || type === 'array') &&
  !('enum' in schema || 'const' in schema || schema.format === 'money' || isDateSchema(schema));

/** Children are made on first use, since a schema may refer to itself. */
export function shapeOf(root: JsonObject, paths: readonly Path[] = [[]]): Shape {
  const schemas = applicable(root, paths);
  const keys = [...new Set(schemas.flatMap(({ schema }) => entriesIn(schema.properties).map(([key]) => key)))];
  const patterns = schemas.flatMap(({ schema, path }) =>
    entriesIn(schema.patternProperties).map(([source]) => ({
      pattern: new RegExp(source, 'u'),
      path: [...path, 'patternProperties', source],
    })),
  );
  const isClosed = schemas.some(({ schema }) => isObject(schema.properties) || schema.additionalProperties === false);
  const isOpened = schemas.some(({ schema }) => Boolean(schema.additionalProperties));
  const prefixLength = Math.max(0, ...schemas.map(({ schema }) => listOf(schema.prefixItems).length));

  const under = (...steps: Path): Path[] => schemas.map(({ path }) => [...path, ...steps]);
  const listed = new Map<string, Shape | undefined>(keys.map((key) => [key, undefined]));
  const items: Shape[] = [];
  let rest: Shape | undefined;

  const types = new Set(schemas.flatMap(typesOf));
  const shape: Shape = {
    schemas,
    types,
    mayBeText: types.size === 0 || schemas.some(admitsText),
    keys,
    required: new Set(schemas.flatMap(({ schema }) => listOf(schema.required).map(String))),
    isOpen: isOpened || !isClosed || patterns.length > 0,
    isMoney: schemas.some(({ schema }) => schema.format === 'money'),
    choices: new Set(schemas.flatMap(({ schema }) => ('const' in schema ? [schema.const] : listOf(schema.enum)))),
    property(key) {
      const known = listed.get(key);
      if (known) return known;
      if (listed.has(key)) return listed.set(key, shapeOf(root, under('properties', key))).get(key);
      return isOpened || !isClosed || patterns.some(({ pattern }) => pattern.test(key)) ? shape.rest() : undefined;
    },
    rest() {
      rest ??=
        schemas.length === 0
          ? shape
          : shapeOf(root, [...under('additionalProperties'), ...patterns.map(({ path }) => path)]);
      return rest;
    },
    item(index) {
      const place = Math.min(index, prefixLength);
      items[place] ??=
        schemas.length === 0
          ? shape
          : shapeOf(root, place < prefixLength ? under('prefixItems', place) : under('items'));
      return items[place];
    },
  };
  return shape;
}
