import type { Path } from '../../diagnostics/diagnostic.js';
import { isObject, valueAt, type JsonObject } from '../../diagnostics/json.js';
import { INHERITED_KEYS } from '../manifest.js';
import { entriesIn, listOf } from '../schema-walk.js';
import { WAIVABLE, type Violation, type Rule } from './rule.js';

const HELD_BY_CUSTOMERS = ['read', 'exist', 'level_0', 'customer', 'subscriber'];

/** `public`, `meta.mcp.public`, `isPublic` and the like, nested or dotted, outside the schemas and tests. */
function publicKeys(data: JsonObject, path: Path): Path[] {
  return entriesIn(data).flatMap(([key, value]) => {
    if (/(^|[._-]|^is|^mcp)public$/i.test(key)) return [[...path, key]];
    return isObject(value) && !key.endsWith('_schema') ? publicKeys(value, [...path, key]) : [];
  });
}

export const noPublic: Rule = ({ data }) =>
  publicKeys(data, []).map((path) => ({
    rule: 'no-public',
    path,
    message: `"${path.join('.')}" is not allowed: an ability cannot make itself public.`,
    fix: 'Remove it. The allowlist, abilities.allow in the config, is the only way out.',
  }));

export const readOnly: Rule = ({ data }) => {
  const path = ['annotations', 'readOnlyHint'];
  if ((valueAt(data, path) ?? true) === true) return [];
  return [
    { rule: 'read-only', path, message: 'readOnlyHint is always true: an ability cannot write.', fix: 'Remove it.' },
  ];
};

const WAYS_TO_ANSWER = ['handler', 'sql', 'uses', 'explore'];

export const oneWayToAnswer: Rule = ({ data }) => {
  const [first, second] = WAYS_TO_ANSWER.filter((key) => key in data);
  if (second)
    return [
      {
        rule: 'handler-or-sql',
        path: [second],
        message: `A manifest has "${first}" or "${second}", and not both.`,
        fix: 'Remove one.',
      },
    ];
  if (first) return [];
  const fix =
    'Add "sql" with one SELECT, "handler: ./name.ts", "uses" with the slug of another ability, or "explore" with a list of relations.';
  return [{ rule: 'missing-key', path: [], message: 'The key "handler" (or "sql", or "uses") is missing.', fix }];
};

const HOW_TO_ADD: Record<(typeof INHERITED_KEYS)[number], string> = {
  pii_fields: 'List the output keys that hold personal data, or write [] for none.',
  input_schema: 'For no arguments, write { type: object }.',
  output_schema: 'It is JSON Schema 2020-12 of the result, with type: object.',
};

/** With `uses` these come from the other ability, and without it they must be there. */
export const inheritedKeys: Rule = ({ data }) => {
  if ('explore' in data) return [];
  if ('uses' in data) {
    return ['input_schema', 'output_schema', 'fields']
      .filter((key) => key in data)
      .map((key) => ({
        rule: 'unknown-key',
        path: [key],
        message: `With "uses", ${key} is the other ability's.`,
        fix: 'Remove it.',
      }));
  }
  const missing = INHERITED_KEYS.filter((key) => !(key in data)).map((key) => ({
    rule: 'missing-key',
    path: [],
    message: `The key "${key}" is missing.`,
    fix:
      'sql' in data && key !== 'input_schema' ? '"flavor-mcp validate --fix" writes it.' : `Add it. ${HOW_TO_ADD[key]}`,
  }));
  const stray = {
    rule: 'unknown-key',
    path: ['with'],
    message: '"with" needs "uses".',
    fix: 'Name the ability whose arguments these are.',
  };
  return 'with' in data ? [...missing, stray] : missing;
};

export const weakCapability: Rule = ({ data: { capability } }) => {
  if (typeof capability !== 'string' || !HELD_BY_CUSTOMERS.includes(capability)) return [];
  const message = `Every customer holds "${capability}".`;
  const fix = 'Use one that only staff hold, such as manage_options or view_woocommerce_reports.';
  return [{ rule: 'weak-capability', path: ['capability'], key: capability, message, fix }];
};

export const waivers: Rule = ({ data }) =>
  listOf(data.waive).flatMap((waiver, index): Violation[] => {
    const rule = valueAt(waiver, ['rule']);
    if (typeof rule !== 'string' || WAIVABLE.includes(rule)) return [];
    const fix = `Mend the problem. Only these can be waived: ${WAIVABLE.join(', ')}.`;
    return [{ rule: 'invalid-waiver', path: ['waive', index, 'rule'], message: `"${rule}" cannot be waived.`, fix }];
  });
