import { formatNames } from 'ajv-formats/dist/formats.js';
import { didYouMean, type Path } from '../../diagnostics/diagnostic.js';
import { isObject } from '../../diagnostics/json.js';
import { OWN_FORMATS } from '../json-schema.js';
import { toolNameOf } from '../manifest.js';
import { allSchemas, entriesIn, listOf, SUBSCHEMA_KEYWORDS } from '../schema-walk.js';
import type { Violation, Rule } from './rule.js';

/** Clients cap a name at 64 characters, after adding a prefix such as `mcp__flavor__`. */
export const MAX_TOOL_NAME = 50;
const PAGE_SIZE =
  /^(limit|count|top|take|size|number|(posts_?)?per_?page|page_?size|(max|num)_?(rows|results|items))$/i;
const SCHEMA_KEYS = ['input_schema', 'output_schema'] as const;
const KEYWORDS = [
  ...SUBSCHEMA_KEYWORDS,
  ...'$schema $id $ref $anchor $comment type enum const format pattern required dependentRequired'.split(' '),
  ...'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minProperties maxProperties'.split(
    ' ',
  ),
  ...'minItems maxItems uniqueItems minContains maxContains contentEncoding contentMediaType'.split(' '),
  ...'title description default examples deprecated readOnly writeOnly'.split(' '),
];

const FORMATS = [...formatNames, ...OWN_FORMATS];

export const toolName: Rule = ({ data: { slug } }) => {
  if (typeof slug !== 'string' || toolNameOf(slug).length <= MAX_TOOL_NAME) return [];
  const message = `The tool name has ${slug.length} characters. Clients add a prefix, and refuse names past 64.`;
  return [{ rule: 'tool-name', path: ['slug'], message, fix: `Keep the slug within ${MAX_TOOL_NAME} characters.` }];
};

/** What is valid JSON Schema, and still makes a real client drop the tool, or all of the server's tools. */
export const clientSchema: Rule = ({ data }) =>
  SCHEMA_KEYS.flatMap((key) => {
    const root = data[key];
    if (!isObject(root)) return [];
    const violations: Violation[] = [];
    const add = (path: Path, message: string, fix: string): number =>
      violations.push({ rule: 'client-schema', path: [key, ...path], message, fix });
    const isInput = key === 'input_schema';

    if (root.type !== 'object') add(['type'], 'Clients accept only an object at the root.', 'Write "type: object".');
    for (const keyword of ['anyOf', 'oneOf', 'allOf'].filter((name) => isInput && name in root)) {
      add(
        [keyword],
        `Clients refuse ${keyword} at the root of an input schema.`,
        'List every argument under properties, and check combinations in the handler.',
      );
    }
    for (const [name, schema] of entriesIn(root.properties)) {
      if (isInput && !/^[\w.-]{1,64}$/.test(name)) {
        add(
          ['properties', name],
          `Clients refuse the argument name "${name}".`,
          'Use up to 64 of A-Z, a-z, 0-9, "_", "." and "-".',
        );
      }
      if (typeof schema === 'boolean')
        add(['properties', name], 'Clients refuse a property whose schema is true or false.', 'Give it a type.');
    }
    for (const { schema, path } of allSchemas(root)) {
      const values = listOf(schema.enum).map((value) => JSON.stringify(value));
      if (new Set(values).size < values.length)
        add([...path, 'enum'], 'Clients refuse an enum that repeats a value.', 'List each value once.');
      if (isInput && [schema.type].flat().includes('array') && !('items' in schema || 'prefixItems' in schema)) {
        add(path, 'Clients refuse an array argument without "items".', 'Add "items", such as { type: string }.');
      }
    }
    return violations;
  });

export const unknownKeyword: Rule = ({ data }) =>
  SCHEMA_KEYS.flatMap((key) =>
    allSchemas(data[key]).flatMap(({ schema, path }) => {
      const finding = (keyword: string, word: string, known: readonly string[]): Violation => ({
        rule: 'unknown-keyword',
        path: [key, ...path, keyword],
        key: word,
        message: `JSON Schema does not know "${word}", so it checks nothing.`,
        fix: `${didYouMean(word, known)} In { braces }, text with a comma needs quotes.`.trim(),
      });
      const { format } = schema;
      return [
        ...Object.keys(schema)
          .filter((word) => !KEYWORDS.includes(word) && !word.startsWith('x-'))
          .map((word) => finding(word, word, KEYWORDS)),
        ...(typeof format === 'string' && !FORMATS.includes(format) ? [finding('format', format, FORMATS)] : []),
      ];
    }),
  );

export const inputs: Rule = ({ input }) =>
  (input?.keys ?? []).flatMap((key) => {
    const argument = input?.property(key);
    const has = (...keywords: string[]): boolean =>
      argument?.schemas.some(({ schema }) => keywords.some((word) => word in schema)) ?? false;
    const path = ['input_schema', 'properties', key];
    const violations: Violation[] = [];
    if (!has('description')) {
      violations.push({
        rule: 'undescribed-input',
        path,
        key,
        message: `The input "${key}" has no description.`,
        fix: 'Tell the agent what to send.',
      });
    }
    const isNumber = argument?.types.has('integer') || argument?.types.has('number');
    if (isNumber && PAGE_SIZE.test(key) && !has('maximum', 'exclusiveMaximum', 'enum', 'const')) {
      violations.push({
        rule: 'unbounded-page',
        path,
        key,
        message: `The page size "${key}" has no upper bound.`,
        fix: 'Add "maximum: 100".',
      });
    }
    return violations;
  });
