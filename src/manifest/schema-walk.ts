import { unescape } from 'node:querystring';
import type { Path } from '../diagnostics/diagnostic.js';
import { isObject, pointerToPath, valueAt, type JsonObject } from '../diagnostics/json.js';

const HOLD_SCHEMAS = [
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'items',
  'unevaluatedItems',
  'contains',
  'not',
  'if',
  'then',
  'else',
  'contentSchema',
];
const HOLD_LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const HOLD_MAPS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

export const SUBSCHEMA_KEYWORDS = [...HOLD_SCHEMAS, ...HOLD_LISTS, ...HOLD_MAPS];

export interface Placed {
  readonly schema: JsonObject;
  readonly path: Path;
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const entriesIn = (value: unknown): [string, unknown][] => (isObject(value) ? Object.entries(value) : []);

/** A copy with `change` applied to every schema in it, the innermost first. */
export function mapSchemas(
  schema: unknown,
  change: (schema: JsonObject, path: Path) => JsonObject,
  path: Path = [],
): unknown {
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).map(([keyword, value]) => {
    const inner = (child: unknown, ...steps: Path): unknown => mapSchemas(child, change, [...path, keyword, ...steps]);
    if (HOLD_SCHEMAS.includes(keyword)) return [keyword, inner(value)];
    if (HOLD_LISTS.includes(keyword) && Array.isArray(value))
      return [keyword, value.map((child, index) => inner(child, index))];
    if (!HOLD_MAPS.includes(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inner(child, key)]))];
  });
  return change(Object.fromEntries(entries) as JsonObject, path);
}

/** The innermost first. */
export function allSchemas(schema: unknown, path: Path = [], found: Placed[] = []): Placed[] {
  if (!isObject(schema)) return found;
  for (const keyword of Object.keys(schema)) {
    const value = schema[keyword];
    if (HOLD_SCHEMAS.includes(keyword)) allSchemas(value, [...path, keyword], found);
    else if (HOLD_LISTS.includes(keyword))
      listOf(value).forEach((child, index) => allSchemas(child, [...path, keyword, index], found));
    else if (HOLD_MAPS.includes(keyword))
      for (const [key, child] of entriesIn(value)) allSchemas(child, [...path, keyword, key], found);
  }
  found.push({ schema, path });
  return found;
}

/** Only a pointer or an anchor in the same schema resolves; nothing is ever fetched. */
export function resolveRef(root: JsonObject, ref: string): Path | undefined {
  if (ref !== '#' && !ref.startsWith('#/')) {
    return allSchemas(root).find(({ schema }) => typeof schema.$anchor === 'string' && `#${schema.$anchor}` === ref)
      ?.path;
  }
  const path = pointerToPath(unescape(ref.slice(1)));
  return valueAt(root, path) === undefined ? undefined : path;
}

/** The schemas at these paths, and all that apply to the same value through `$ref` and the combinators. */
export function applicable(root: JsonObject, paths: readonly Path[]): Placed[] {
  const found = new Map<string, Placed>();
  const visit = (path: Path | undefined): void => {
    const schema = path && valueAt(root, path);
    if (!path || !isObject(schema) || found.has(path.join('/'))) return;
    found.set(path.join('/'), { schema, path });
    if (typeof schema.$ref === 'string') visit(resolveRef(root, schema.$ref));
    for (const keyword of ['allOf', 'anyOf', 'oneOf'])
      listOf(schema[keyword]).forEach((_, index) => visit([...path, keyword, index]));
    for (const keyword of ['then', 'else']) visit([...path, keyword]);
    for (const [key] of entriesIn(schema.dependentSchemas)) visit([...path, 'dependentSchemas', key]);
  };
  paths.forEach(visit);
  return [...found.values()];
}
