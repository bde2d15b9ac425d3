// One condition and the value that it is about go in. Out comes a test in SQL, with the look-ups that follow from it.
import { within, type OpenRange } from '../../wordpress/calendar.js';
import { tellingEmoji } from '../../wordpress/collations.js';
import { localFromUtc } from '../../wordpress/local-time.js';
import type { Site } from '../../wordpress/site.js';
import { anyOf, containing, escapeLike, sql, type Sql, type SqlValue } from '../../wordpress/sql.js';
import { baseOf, isNumeric, type BaseType, type ColumnType, type Lookup } from '../column.js';
import { holdsItem } from '../lists.js';
import { invalid, type Condition, type Operator } from './request.js';
import { comparable } from './tables.js';
import { rangeOf, rangeOfPeriod, scalarOf } from './values.js';

/** What a condition is about: a column, or a measure. */
export interface Operand {
  readonly name: string;
  readonly type: ColumnType;
  readonly value: Sql;
}

export interface Test {
  readonly sql: Sql;
  readonly lookups?: readonly Lookup[];
}

const SIGNS = { '=': sql`=`, '<': sql`<`, '<=': sql`<=`, '>': sql`>`, '>=': sql`>=` };

type Sign = keyof typeof SIGNS;

const isSign = (is: Operator): is is Sign => is in SIGNS;

const ON_ANY: Operator[] = ['empty', 'not empty'];
const ON_VALUES: Operator[] = ['=', '!=', 'in', 'not in'];
const ON_ORDERED: Operator[] = [...ON_VALUES, '<', '<=', '>', '>='];

const OPERATORS_OF: Record<BaseType, readonly Operator[]> = {
  text: [...ON_ORDERED, 'contains', 'starts with', ...ON_ANY],
  integer: [...ON_ORDERED, ...ON_ANY],
  number: [...ON_ORDERED, ...ON_ANY],
  money: [...ON_ORDERED, ...ON_ANY],
  time: [...ON_ORDERED, 'during', ...ON_ANY],
  day: [...ON_ORDERED, 'during', ...ON_ANY],
  boolean: [...ON_VALUES, ...ON_ANY],
  list: ['contains', ...ON_ANY],
};

/** Each of these holds wherever its opposite does not, and so also where there is no value. */
const OPPOSITES: Partial<Record<Operator, Operator>> = { '!=': '=', 'not in': 'in', empty: 'not empty' };

export const keepsEmpty = ({ is }: Condition): boolean => is in OPPOSITES;

/** The values that it was sent with, once it is known to have what its operator needs. */
export function valuesOf({ column, is, value, values, other }: Condition): readonly string[] {
  const sent = [value, values, other].filter((one) => one !== undefined).length;
  const subject = `${column.slice(0, 64)} ${is}`;
  if (is.endsWith('empty')) return sent === 0 ? [] : invalid(`"${subject}" takes no value. Leave it out.`);
  if (sent > 1) invalid(`"${subject}" takes one of value, values and other.`);
  if (is.endsWith('in')) return values ?? invalid(`"${subject}" needs values, which is a list of one or more.`);
  if (other !== undefined)
    return is === '!=' || isSign(is) ? [] : invalid(`"other" goes with =, !=, <, <=, > and >= alone.`);
  if (values?.length === 1) return values;
  if (values) invalid(`"${subject}" takes one value. For several, use "in", "not in" or any.`);
  return value === undefined
    ? invalid(`"${subject}" needs a value. To find rows that have none, use "empty".`)
    : [value];
}

function againstOther(site: Site, left: Operand, is: Sign, right: Operand): Sql {
  const familyOf = ({ type }: Operand): string => (isNumeric(type) ? 'number' : type === 'day' ? 'time' : baseOf(type));
  if (familyOf(left) !== familyOf(right))
    invalid(
      `${left.name} is of the type ${baseOf(left.type)}, and cannot be compared with ${right.name}, which is ${baseOf(right.type)}.`,
    );
  const sideOf = ({ type, value }: Operand): Sql => {
    if (baseOf(type) === 'text') return comparable(value, type);
    return type === 'time' && left.type !== right.type ? sql`DATE(${localFromUtc(value, site.timezone)})` : value;
  };
  return sql`${sideOf(left)} ${SIGNS[is]} ${sideOf(right)}`;
}

/** The part of all time that each sign keeps, beside a day or a second. */
const BESIDE: Record<Sign, (range: OpenRange) => OpenRange> = {
  '=': (range) => range,
  '<': ({ start }) => ({ start: null, end: start }),
  '<=': ({ end }) => ({ start: null, end }),
  '>': ({ end }) => ({ start: end, end: null }),
  '>=': ({ start }) => ({ start, end: null }),
};

function onDates(site: Site, { name, type, value }: Operand, is: Operator, texts: readonly string[]): Test {
  const ranges = texts.map((text) =>
    is === 'during'
      ? rangeOfPeriod(site, baseOf(type), text)
      : BESIDE[isSign(is) ? is : '='](rangeOf(site, name, baseOf(type), text)),
  );
  const [start] = ranges.map((range) => range.start).toSorted((a, b) => String(a).localeCompare(String(b)));
  const [end] = ranges.map((range) => range.end).toSorted((a, b) => String(b).localeCompare(String(a)));
  return {
    sql: sql`${value} IS NOT NULL AND ${anyOf(ranges.map((range) => within(value, range)))}`,
    lookups: [
      ...(start ? [{ is: 'from', value: start } as const] : []),
      ...(end ? [{ is: 'to', value: end } as const] : []),
    ],
  };
}

function positiveTest(site: Site, operand: Operand, is: Operator, texts: readonly string[]): Test {
  const { name, type } = operand;
  const [text = ''] = texts;
  const value = comparable(operand.value, type);
  if (is === 'not empty') {
    const nothing = type === 'list' ? '[]' : baseOf(type) === 'text' ? '' : undefined;
    return { sql: nothing === undefined ? sql`${value} IS NOT NULL` : sql`${operand.value} <> ${nothing}` };
  }
  if (type === 'list') return { sql: holdsItem(value, text) };
  if (type === 'time' || type === 'day') return onDates(site, operand, is, texts);
  if (is === 'contains') return { sql: sql`${value} LIKE ${tellingEmoji(containing(text))}` };
  if (is === 'starts with') return { sql: sql`${value} LIKE ${tellingEmoji(`${escapeLike(text)}%`)}` };
  const scalars: SqlValue[] = texts.map((one) => scalarOf(name, baseOf(type), one));
  if (isSign(is) && is !== '=') return { sql: sql`${value} ${SIGNS[is]} ${scalars}` };
  const isIndexable = type === 'text' || (type === 'integer' && texts.every((one) => /^\d{1,15}$/.test(one)));
  const values = type === 'text' ? texts : texts.map(Number);
  return { sql: sql`${value} IN (${scalars})`, lookups: isIndexable ? [{ is: 'one of', values }] : [] };
}

/** `other` is what the condition's `other` names. */
export function testOf(site: Site, operand: Operand, condition: Condition, other?: Operand): Test {
  const allowed = OPERATORS_OF[baseOf(operand.type)];
  if (!allowed.includes(condition.is))
    invalid(`${operand.name} is of the type ${baseOf(operand.type)}, which takes: ${allowed.join(', ')}.`);
  const texts = valuesOf(condition);
  const is = OPPOSITES[condition.is] ?? condition.is;
  const test =
    other && isSign(is) ? { sql: againstOther(site, operand, is, other) } : positiveTest(site, operand, is, texts);
  return keepsEmpty(condition) ? { sql: sql`(${test.sql}) IS NOT TRUE` } : test;
}
