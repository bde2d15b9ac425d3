// In: what is proved of a relation's rows, and the call's inputs. Out: the look-ups that an index may serve in its SELECT.
import type { ColumnType, Lookup } from '../model/column.js';
import { nameOf, textOfString, type Token } from '../wordpress/sql-tokens.js';
import type { Comparison, Analysis, Table } from './analysis.js';

type Inputs = Readonly<Record<string, unknown>>;

/** The server converts a value of another type, in ways that an index on the stored form would not follow. */
function isOfType(type: ColumnType | undefined, value: unknown): value is string | number {
  if (type === 'integer') return ['string', 'number'].includes(typeof value) && /^\d{1,15}$/.test(String(value));
  if (typeof value !== 'string') return false;
  if (type !== 'time' && type !== 'day') return type === 'text' || type === 'name';
  const [, day = ''] =
    /^(\d{4}-\d\d-\d\d)([ T]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?$/.exec(value) ?? [];
  return day !== '' && new Date(day).toJSON()?.startsWith(day);
}

function lookupOf({ subject, is, constants }: Comparison, inputs: Inputs): Lookup | undefined {
  const valuesOf = (token: Token): unknown[] =>
    token.kind === 'input'
      ? [inputs[nameOf(token)]].flat()
      : [token.kind === 'string' ? textOfString(token) : Number(token.text)];
  const lists = constants.map(valuesOf);
  const values = lists.flat();
  // An absent or empty input may switch the test off.
  if (lists.some((list) => list.length === 0) || !values.every((value) => isOfType(subject.type, value)))
    return undefined;
  const [value] = values;
  if (is === 'one of') return { is, values };
  return (is === 'from' || is === 'to') && value !== undefined ? { is, value } : undefined;
}

export const lookupsOn = ({ facts }: Analysis, table: Table, inputs: Inputs): [column: string, lookup: Lookup][] =>
  facts.flatMap(({ table: own, column, isProved, tests: [test, ...others] }): [string, Lookup][] => {
    const lookup = own === table && isProved && test && others.length === 0 ? lookupOf(test, inputs) : undefined;
    return lookup ? [[column, lookup]] : [];
  });
