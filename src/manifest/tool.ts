import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import { REDACTED } from '../model/privacy/redacted.js';
import { literally } from '../model/values.js';
import { isBuiltInFolder } from './discover.js';
import { OWN_FORMATS } from './json-schema.js';
import type { Manifest } from './manifest.js';
import { allSchemas, entriesIn, listOf, mapSchemas } from './schema-walk.js';
import { isDateSchema } from './shape.js';
import { constrainsText } from './withheld.js';

type ObjectSchema = { type: 'object'; properties: Record<string, object> };

/** An ability as clients see it in `tools/list`. */
export interface Tool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  readonly annotations: Manifest['annotations'] & { readOnlyHint: true };
}

export function toolOf(manifest: Manifest): Tool {
  const input = isBuiltInFolder(manifest.folder) ? allowingBlanks(manifest.input_schema) : manifest.input_schema;
  return {
    name: manifest.toolName,
    title: manifest.label,
    description: manifest.description.trim(),
    // Some clients break on a schema with no `properties`. An unknown argument is refused, so the schema says so.
    inputSchema: {
      properties: {},
      ...(mapSchemas(input, withoutOwnFormats) as { type: 'object' }),
      ...('additionalProperties' in manifest.input_schema ? {} : { additionalProperties: false }),
    },
    outputSchema: { properties: {}, ...(mapSchemas(admittingMask(manifest), forClients) as { type: 'object' }) },
    annotations: {
      destructiveHint: false,
      idempotentHint: true,
      openWorldHint: false,
      ...manifest.annotations,
      readOnlyHint: true,
    },
  };
}

/** Roughly, at four characters a token. Clients do not show the model the output schema. */
export function tokenCost({ outputSchema: _unseen, ...seen }: Tool): number {
  return Math.ceil(JSON.stringify(seen).length / 4);
}

/** No client knows these, and a strict one refuses a format that it does not know. */
function withoutOwnFormats({ format, ...rest }: JsonObject): JsonObject {
  return format === undefined || OWN_FORMATS.some((own) => own === format) ? rest : { ...rest, format };
}

/** A blank for an optional text is taken as not sent, so `minLength: 1` on a hundred of ours would only cost a model tokens. */
function allowingBlanks(schema: JsonObject): JsonObject {
  if (!isObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, own]) => {
    if (!isObject(own) || own.minLength !== 1 || listOf(schema.required).includes(name)) return [name, own];
    const { minLength: _least, ...rest } = own;
    return [name, rest];
  });
  return { ...schema, properties: Object.fromEntries(properties) as JsonObject };
}

/** A draft-07 validator, which some clients use, would apply `items` to a tuple's first entries too. */
function forClients(schema: JsonObject): JsonObject {
  const { items: _items, ...rest } = schema;
  return withoutOwnFormats('prefixItems' in schema ? rest : schema);
}

const takesAnyText = (schema: unknown): boolean =>
  isObject(schema) &&
  [schema.type].flat().includes('string') &&
  Object.keys(schema).every((keyword) => ['type', 'description', 'title'].includes(keyword));

/** The output schema, loosened only where it would refuse the mask. */
export function admittingMask(manifest: Manifest): JsonObject {
  const { output_schema: root, pii_fields: piiFields, withheld, query, isBuiltIn, explore } = manifest;
  const schemas = allSchemas(root);
  const refusesMask = (key: string): boolean =>
    schemas.some(({ schema }) =>
      [valueAt(schema, ['properties', key]), query && schema.additionalProperties].some(
        (own) => isObject(own) && !takesAnyText(own),
      ),
    );
  const keys = [...piiFields, ...withheld.filter(refusesMask)];
  // Any text can hold an e-mail address. A user's handler can also copy a date that is PII, or make a key of PII.
  const copiesPii = !query && !explore && !isBuiltIn;
  const isRedactable = (schema: JsonObject): boolean =>
    !('enum' in schema) && constrainsText(schema) && (copiesPii || !isDateSchema(schema));
  const isUnchanged = keys.length === 0 && !copiesPii && !schemas.some(({ schema }) => isRedactable(schema));
  return isUnchanged ? root : (admitMask(root, keys, isRedactable) as JsonObject);
}

/** Clients check each result against this schema, so it must hold for the masked result too. */
function admitMask(
  root: JsonObject,
  piiFields: readonly string[],
  isRedactable: (schema: JsonObject) => boolean,
): unknown {
  const orMask = (schema: unknown): JsonObject =>
    valueAt(schema, ['anyOf', 1, 'const']) === REDACTED
      ? (schema as JsonObject)
      : { anyOf: [schema, { const: REDACTED }] };
  return mapSchemas(root, (schema) => {
    if (isRedactable(schema) && !('properties' in schema)) return orMask(schema);
    // Masking makes different values equal, which these keywords could tell.
    const {
      uniqueItems: _unique,
      oneOf,
      propertyNames: _names,
      not: _not,
      if: _if,
      then: _then,
      else: _else,
      patternProperties,
      ...kept
    } = schema;
    const properties = entriesIn(schema.properties).map(([key, child]) => [
      key,
      piiFields.includes(key) ? orMask(child) : child,
    ]);
    const unlisted = isObject(schema.additionalProperties)
      ? piiFields.map((key) => [key, orMask(schema.additionalProperties)])
      : [];
    return {
      ...kept,
      ...(properties.length + unlisted.length > 0 && {
        properties: Object.fromEntries([...unlisted, ...properties]) as JsonObject,
      }),
      ...(oneOf !== undefined && !('anyOf' in schema) && { anyOf: oneOf }),
      ...(isObject(patternProperties) && {
        patternProperties: Object.fromEntries([
          ...entriesIn(patternProperties).map(([pattern, child]) => [pattern, orMask(child)]),
          [literally(REDACTED), {}],
        ]) as JsonObject,
      }),
    };
  });
}
