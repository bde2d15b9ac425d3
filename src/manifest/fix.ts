// `validate --fix`: writes what a statement itself tells. What it cannot tell, it withholds or asks.
import mysql, { type FieldPacket } from 'mysql2';
import { errorAt, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { JsonObject } from '../diagnostics/json.js';
import { messageOf, UnavailableError } from '../errors.js';
import type { ColumnType } from '../model/column.js';
import { isAtLeast } from '../model/privacy/classifier.js';
import { declarationOf, isPersonal, resultOf, type Analysis, type Value } from '../query/analysis.js';
import { classifyValue } from '../query/raw-classes.js';
import { isUnknown } from '../query/raw.js';
import { compileStatement } from '../query/statement.js';
import { isEnumOrSetField } from '../wordpress/field-types.js';
import { describeResult, type Connected } from './check-database.js';
import type { Checked } from './check.js';
import { insertKeys } from './insert-keys.js';
import { looksPersonal } from './rules/personal-output.js';
import { resultColumns } from './rules/result.js';
import { listOf } from './schema-walk.js';
import { shapeOf } from './shape.js';
import { getThreshold, waivedKeys } from './withheld.js';

const SCHEMAS: Record<ColumnType, { type: string; format?: string }> = {
  integer: { type: 'integer' },
  number: { type: 'number' },
  text: { type: 'string' },
  name: { type: 'string' },
  prose: { type: 'string' },
  summary: { type: 'string' },
  money: { type: 'string', format: 'money' },
  decimal: { type: 'string' },
  time: { type: 'string', format: 'date-time' },
  day: { type: 'string', format: 'date' },
  boolean: { type: 'boolean' },
  list: { type: 'array' },
};

const { Types } = mysql;
const INTEGERS = [Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.LONGLONG, Types.YEAR];
const FRACTIONS = [Types.DECIMAL, Types.NEWDECIMAL, Types.FLOAT, Types.DOUBLE];
/** WooCommerce stores money with this many decimals. */
const MONEY_SCALE = 8;

/** The errors that keep a statement from being understood. */
const BLOCKING = ['sql-not-a-read', 'sql-syntax', 'unknown-relation', 'unknown-column', 'invalid-field'];

class Unfixable extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

export const isFixable = ({ data, analysis, diagnostics }: Checked): boolean =>
  analysis !== undefined &&
  !('output_schema' in data && 'pii_fields' in data) &&
  !diagnostics.some(({ rule }) => BLOCKING.includes(rule));

function typeIn(field: FieldPacket, { origins }: Value): ColumnType {
  const code = field.columnType ?? -1;
  const types = origins.map((origin) => declarationOf(origin)?.type);
  if (INTEGERS.includes(code)) return 'integer';
  if (FRACTIONS.includes(code)) {
    const isStoredMoney = types.every((type) => !type) && field.decimals === MONEY_SCALE;
    return types.includes('money') || isStoredMoney ? 'money' : 'number';
  }
  if (code === Types.DATE) return 'day';
  const isUtc = types.includes('time') || origins.some(({ column }) => /_gmt$|^user_registered$/.test(column));
  return code === Types.DATETIME && isUtc ? 'time' : 'text';
}

interface Described {
  readonly schema: JsonObject;
  /** The columns that the database shows to hold no free text, though their type in JSON is string. */
  readonly fixed: readonly string[];
  /** The DATETIME columns whose time zone is not known. */
  readonly zoneless: readonly string[];
}

const isTime = ({ columnType }: FieldPacket): boolean =>
  columnType === Types.DATETIME || columnType === Types.TIMESTAMP;

async function describeOutput({ model }: Checked, analysis: Analysis, connected?: Connected): Promise<Described> {
  const { columns, open } = analysis.result;
  if (!analysis.problem && columns.some(({ name }) => name === undefined))
    throw new Unfixable('A column of this statement has no name.', 'Give each expression one with AS.');
  const unknown = open.length > 0 ? '*' : columns.find(({ value }) => !value.type);
  if (unknown && !connected) {
    const what = unknown === '*' ? 'the columns of *' : `the type of "${unknown.name ?? 'each column'}"`;
    throw new Unfixable(
      `Only the database knows ${what}.`,
      'Add --db to ask your own, or --demo to ask the demo shop.',
    );
  }
  const described =
    unknown && connected
      ? await describeResult(
          connected,
          { analysis, statement: compileStatement(analysis.tokens) },
          model,
          () => true,
        ).catch((error: unknown) => {
          if (error instanceof UnavailableError) throw error;
          throw new Unfixable(`The database refuses this statement: ${messageOf(error)}.`, 'Correct it.');
        })
      : undefined;

  const names = described?.map(({ name }) => name) ?? columns.flatMap(({ name }) => name ?? []);
  const properties = names.map((name, place) => {
    const value = resultOf(analysis, name);
    const field = described?.[place];
    const { type, format } = SCHEMAS[value.type ?? (field ? typeIn(field, value) : 'text')];
    const isNeverNull =
      value.isCount ??
      (value.isBare && !analysis.makesNulls && value.origins.every((origin) => declarationOf(origin)?.notNull));
    return [name, { type: isNeverNull ? type : [type, 'null'], format }];
  });
  const row = { type: 'object', properties: Object.fromEntries(properties) as JsonObject };
  const namesOf = (test: (field: FieldPacket) => boolean): string[] =>
    (described ?? []).filter(test).map(({ name }) => name);
  return {
    schema: { type: 'object', properties: { rows: { type: 'array', items: row }, has_more: { type: 'boolean' } } },
    fixed: namesOf((field) => isTime(field) || field.columnType === Types.TIME || isEnumOrSetField(field)),
    zoneless: namesOf((field) => {
      const value = resultOf(analysis, field.name);
      return isTime(field) && !value.type && typeIn(field, value) !== 'time';
    }),
  };
}

interface SortedKeys {
  /** The keys that are known or look to be PII, and the `unproved` ones. */
  readonly pii: string[];
  readonly unproved: string[];
  /** The keys that would be unproved, but for their type in the database. */
  readonly nonPii: string[];
}

function sortKeys({ data, fields }: Checked, analysis: Analysis, { schema, fixed }: Described): SortedKeys {
  const declarations = { waived: waivedKeys(data), non_pii_fields: listOf(data.non_pii_fields).map(String) };
  const sorted: SortedKeys = { pii: [], unproved: [], nonPii: [] };
  for (const { key, value, shape } of resultColumns(analysis, shapeOf(schema))) {
    const threshold = getThreshold(declarations, key, shape);
    const { dataClass } = classifyValue({ analysis, fields, inputs: {} }, value, ({ flow }) => ({
      dataClass: flow ? 'non-pii' : 'unproved',
    }));
    const isRedacted = isAtLeast(dataClass, threshold);
    const isUnproved = isRedacted && (dataClass === 'unproved' || value.origins.some(isUnknown));
    const isPii =
      value.origins.some(isPersonal) ||
      (isRedacted && !isUnproved) ||
      (looksPersonal(shape, [key]) && !isAtLeast(threshold, 'pii'));
    if (isPii) sorted.pii.push(key);
    else if (isUnproved && fixed.includes(key)) sorted.nonPii.push(key);
    else if (isUnproved) for (const keys of [sorted.pii, sorted.unproved]) keys.push(key);
  }
  return sorted;
}

/** A column's name can hold a line break, which would end a comment. */
const inWords = (names: readonly string[]): string => names.map((name) => name.replaceAll(/\s/g, ' ')).join(', ');

export interface Fixed {
  /** Why nothing was written. */
  readonly problem?: Diagnostic;
  /** What is left for the author to decide. It is also in the file, as comments. */
  readonly questions: readonly string[];
}

/** Writes a missing `output_schema` and `pii_fields`. Of one file's documents, fix the last first. */
export async function fixManifest(checked: Checked, connected?: Connected): Promise<Fixed> {
  const { data, analysis, locate } = checked;
  if (!analysis) return { questions: [] };
  try {
    const described =
      'output_schema' in data
        ? { schema: data.output_schema as JsonObject, fixed: [], zoneless: [] }
        : await describeOutput(checked, analysis, connected);
    const { schema, zoneless } = described;
    const personal = 'pii_fields' in data ? undefined : sortKeys(checked, analysis, described);
    const comments = {
      pii_fields: personal?.unproved.length
        ? [
            `Listed because they hold raw text that could not be proved plain: ${inWords(personal.unproved)}.`,
            'Move each one that you know to hold no PII to non_pii_fields.',
          ]
        : undefined,
      output_schema:
        zoneless.length > 0
          ? [
              `Is each of these times stored in UTC: ${inWords(zoneless)}?`,
              "If so, give it format: date-time, and it gets the site's offset. Until then it goes out as it is stored.",
            ]
          : undefined,
    };
    insertKeys(
      checked,
      {
        ...(personal && { pii_fields: personal.pii }),
        ...(personal?.nonPii.length && !('non_pii_fields' in data) && { non_pii_fields: personal.nonPii }),
        ...(!('output_schema' in data) && { output_schema: schema }),
      },
      comments,
    );
    return { questions: Object.values(comments).flatMap((lines) => lines?.join(' ') ?? []) };
  } catch (error) {
    if (!(error instanceof Unfixable)) throw error;
    return { problem: errorAt(locate(['sql']), 'cannot-fix', error.message, error.fix), questions: [] };
  }
}
