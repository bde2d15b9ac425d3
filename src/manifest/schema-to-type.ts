import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { valueAt, type JsonObject } from '../diagnostics/json.js';
import { entriesIn, listOf, mapSchemas, resolveRef } from './schema-walk.js';

/** The generator names types after these, or copies them into its output as code. */
const DROPPED = ['title', '$id', 'id', 'tsType', 'tsEnumNames', 'extends', 'minItems', 'maxItems'];

/** Declarations for a schema, the main one called `name`. With `fillsDefaults`, a field with a default is not optional. */
export async function schemaToType(root: JsonObject, name: string, fillsDefaults: boolean): Promise<string> {
  const prepared = mapSchemas(root, (schema) => {
    const { prefixItems, description, $ref, ...rest } = schema;
    const defaulted = entriesIn(schema.properties).filter(
      ([, child]) => fillsDefaults && valueAt(child, ['default']) !== undefined,
    );
    const isClosed = 'properties' in schema;
    return {
      ...(schema.type === 'object' && { additionalProperties: !isClosed }),
      ...Object.fromEntries(Object.entries(rest).filter(([keyword]) => !DROPPED.includes(keyword))),
      ...(isClosed && { required: [...new Set([...listOf(schema.required), ...defaulted.map(([key]) => key)])] }),
      ...(typeof description === 'string' && { description: description.trim().replaceAll('*/', '* /') }),
      // It knows neither anchors nor prefixItems, but knows pointers and the older form of a tuple.
      ...(typeof $ref === 'string' && {
        $ref: $ref.startsWith('#/') ? $ref : ['#', ...(resolveRef(root, $ref) ?? [])].join('/'),
      }),
      ...(Array.isArray(prefixItems) && {
        items: prefixItems,
        additionalItems: schema.items ?? true,
        minItems: schema.minItems ?? 0,
      }),
    };
  });
  const code = await compile(prepared as JSONSchema, name, {
    bannerComment: '',
    style: { printWidth: 120, singleQuote: true },
    additionalProperties: false,
    strictIndexSignatures: false,
    $refOptions: { resolve: { http: false, file: false, external: false } },
  });
  return code
    .trim()
    .replaceAll(/\n{2,}/g, '\n')
    .replaceAll(/\/\*\*\n *\* (.*)\n *\*\//g, '/** $1 */');
}
