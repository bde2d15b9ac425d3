// A manifest with `explore`: the schemas that it need not write, and how its tool is described and drawn.
import { nearest } from '../diagnostics/diagnostic.js';
import { isObject, tryParseJson, type JsonObject } from '../diagnostics/json.js';
import { matchesRelation } from '../model/explore/reach.js';
import { OPERATORS, type ExploreRequest } from '../model/explore/request.js';
import { fullNameOf } from '../model/model.js';
import type { Relation } from '../model/relation.js';
import { cutAt } from '../wordpress/markup.js';
import type { Drawing } from './drawing.js';
import { INHERITED_KEYS } from './manifest.js';
import { needsBroken } from './rules/relations.js';
import type { Rule, Violation } from './rules/rule.js';
import { listOf } from './schema-walk.js';

const TEXT = { type: 'string' };
const listOfTexts = (description: string): JsonObject => ({ type: 'array', items: TEXT, description });
const closed = (required: string[], properties: JsonObject): JsonObject => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

/** Written out at each use, since some models refuse `$ref`. */
const conditions = (description?: string): JsonObject => ({
  type: 'array',
  items: closed(['column', 'is'], {
    column: TEXT,
    is: { type: 'string', enum: OPERATORS },
    value: TEXT,
    values: { type: 'array', items: TEXT },
    other: TEXT,
  }),
  ...(description && { description }),
});

const linkConditions = (description: string): JsonObject => ({
  type: 'array',
  items: closed(['link'], { link: TEXT, where: conditions() }),
  description,
});

export const EXPLORE_KEYS = {
  pii_fields: [],
  input_schema: {
    type: 'object',
    properties: {
      from: { type: 'string', minLength: 1, description: 'The relation. With describe, comma-separated.' },
      describe: { type: 'boolean', description: 'Gives its columns and links. Do this first.' },
      columns: listOfTexts('Paths: a column, after any links to one row, as in order.country.'),
      where: conditions(
        'All must hold. in takes values; other is a path to compare with; during takes a period, such as last_week or next_month. A day (YYYY-MM-DD) is that whole day.',
      ),
      any: conditions('One must hold.'),
      has: linkConditions('A row at the end of link (such as orders.lines) meets where.'),
      has_no: linkConditions('None does.'),
      group_by: listOfTexts('Paths. A time takes :day, :week, :month, :quarter, :year, :weekday or :hour.'),
      measures: listOfTexts('count, sum:PATH, avg:PATH, min:PATH, max:PATH, distinct:PATH.'),
      having: conditions('On measures.'),
      order_by: listOfTexts('Paths or measures; - in front is descending.'),
      date_basis: { type: 'string', enum: ['paid', 'created', 'completed'], description: 'For sales and sale_lines.' },
      page: { type: 'integer', minimum: 1, maximum: 10_000, default: 1, description: 'From 1.' },
      per_page: { type: 'integer', minimum: 1, maximum: 100, default: 20, description: 'Rows.' },
    },
  },
  output_schema: {
    type: 'object',
    properties: {
      rows: { type: 'array', items: { type: 'object' } },
      relations: { type: 'array', items: { type: 'object' } },
      total: { type: 'integer' },
      total_is_capped: { type: 'boolean' },
      has_more: { type: 'boolean' },
      notice: TEXT,
    },
  },
};

const LISTS_OF_TEXTS = ['columns', 'group_by', 'measures', 'order_by'];
const LISTS_OF_OBJECTS = ['where', 'any', 'has', 'has_no', 'having'];

/** What has one plain meaning: a list as text, one item in a list's place, `true` as a value, and a blank for what is not sent. */
export function forgiven(given: unknown, depth = 0): unknown {
  if (!isObject(given) || depth > 2) return given;
  const entries = Object.entries(given).flatMap(([key, sent]): [string, unknown][] => {
    const isList = [...LISTS_OF_TEXTS, ...LISTS_OF_OBJECTS, 'values'].includes(key);
    if (sent === '' || sent === null) return isList || key === 'value' || key === 'other' ? [] : [[key, sent]];
    const asText = (value: unknown): unknown => (typeof value === 'boolean' ? String(value) : value);
    if (!isList) return [[key, key === 'value' ? asText(sent) : sent]];
    const parsed = typeof sent === 'string' && /^\s*[[{]/.test(sent) ? (tryParseJson(sent) ?? sent) : sent;
    const items =
      typeof parsed === 'string' && LISTS_OF_TEXTS.includes(key)
        ? parsed.split(',').map((one) => one.trim())
        : [parsed].flat();
    return items.length === 0 ? [] : [[key, items.map((item) => forgiven(asText(item), depth + 1))]];
  });
  return Object.fromEntries(entries);
}

/** A misspelt exclusion would leave in what it was to keep out, so each pattern must match something. */
export const explorePatterns: Rule = ({ data, model }) => {
  const names = [...model.relations.keys()];
  const patterns = listOf(data.explore).map(String);
  const ofPatterns = patterns.flatMap((pattern, index): Violation[] => {
    const [bare, path] = [pattern.replace(/^!/, ''), ['explore', index]];
    if (names.some((name) => matchesRelation(bare, name))) return [];
    if ([...model.broken].some((name) => matchesRelation(bare, name)))
      return [{ ...needsBroken(fullNameOf(bare)), path }];
    const fix = `Did you mean ${nearest(bare, names)}? "flavor-mcp relations" lists them.`;
    return [{ rule: 'unknown-relation', path, message: `"${pattern}" matches no relation.`, fix }];
  });
  const onlyExcludes = patterns.length > 0 && patterns.every((pattern) => pattern.startsWith('!'));
  const ofList = {
    rule: 'invalid-value',
    path: ['explore'],
    message: 'This only excludes, so it reaches nothing.',
    fix: 'Add "*".',
  };
  return onlyExcludes ? [ofList] : ofPatterns;
};

/** The keys that `explore` brings, which the manifest must leave to it. */
export const strayKeys: Rule = ({ data, piiFields }) =>
  [...INHERITED_KEYS, 'view', 'with']
    .filter((key) => key in data && (key !== 'pii_fields' || piiFields.length > 0))
    .map((key) => ({
      rule: 'unknown-key',
      path: [key],
      message: `With "explore", ${key} has no use: the model says what there is, and what is personal.`,
      fix: 'Remove it.',
    }));

const LINE_LENGTH = 120;

/** A relation's line in the tool's description: its name, and what one row is. */
function lineOf({ name, description }: Relation): string {
  const [sentence = ''] = description.replaceAll(/\s+/g, ' ').split(/\.(?: |$)/);
  const short = sentence.replace(/^One row for (each )?/, '').replace(/, but .*/, '');
  return short === '' ? name : `${name}: ${cutAt(short, LINE_LENGTH)}`;
}

const HEADING = '\n\nRelations:\n';

export const describeWith = (description: string, relations: readonly Relation[]): string =>
  description + HEADING + relations.map(lineOf).join('\n');

/** For a hub: the first description, with every relation that any of them lists. */
export function mergedDescription([first = '', ...others]: readonly string[]): string {
  if (!first.includes(HEADING)) return first;
  const lines = [first, ...others].flatMap((description) => description.split(HEADING)[1]?.split('\n') ?? []);
  const byName = new Map(lines.toReversed().map((line) => [line.split(':')[0], line]));
  const names = new Set(lines.map((line) => line.split(':')[0]));
  return first.slice(0, first.indexOf(HEADING)) + HEADING + [...names].map((name) => byName.get(name)).join('\n');
}

const ONE_RELATION = { record: 'relations.0', heading: 'name', rows: 'columns', hide: ['relations'] };

/** A table, or a chart where the question has groups. */
export function drawingOfQuestion(title: string, request: ExploreRequest): Drawing {
  const { from, describe, group_by: groups = [], measures = ['count'] } = request;
  if (describe) return { title, view: from === undefined || from.includes(',') ? { rows: 'relations' } : ONE_RELATION };
  const unitOf = (key: string): string => key.split(':')[1]?.trim().toLowerCase() ?? '';
  const isOverTime = (key: string): boolean => /^(day|week|month|quarter|year)$/.test(unitOf(key));
  const [x, series, third] = groups.toSorted((a, b) => Number(isOverTime(b)) - Number(isOverTime(a)));
  const figure = measures.find((measure) => !/^(min|max):/i.test(measure));
  if (x === undefined || figure === undefined || third !== undefined) return { title, view: { rows: 'rows' } };
  return {
    title,
    view: { rows: 'rows', chart: isOverTime(x) ? 'line' : series ? 'heatmap' : 'bar', x, series, y: [figure] },
  };
}
