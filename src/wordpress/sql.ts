import mysql from 'mysql2';

/** What the writer of a piece says of it, for whoever places it. A larger piece has the marks of its parts. */
export type Mark = 'subquery' | 'aggregate';

const UNMARKED: readonly Mark[] = [];

/** A piece of a statement in which every value is already escaped. */
export class Sql {
  constructor(
    readonly text: string,
    readonly marks = UNMARKED,
  ) {}
}

export type SqlValue = Sql | string | number | boolean | null | readonly SqlValue[];

/** Runs one read and gives its rows. */
export type Rows = <Row>(statement: Sql) => Promise<Row[]>;

/** A list becomes `a, b, c`, and an empty one `NULL`, which `IN` matches with nothing. */
function render(value: SqlValue): string {
  if (value instanceof Sql) return value.text;
  if (typeof value === 'object' && value !== null) return value.length === 0 ? 'NULL' : value.map(render).join(', ');
  return mysql.escape(value);
}

function withMarksOf(marks: readonly Mark[], value: SqlValue): readonly Mark[] {
  if (typeof value !== 'object' || value === null) return marks;
  if (!(value instanceof Sql)) return value.reduce(withMarksOf, marks);
  return value.marks.every((mark) => marks.includes(mark)) ? marks : [...new Set([...marks, ...value.marks])];
}

/** Escaping is sound because each session pins its `sql_mode` and character set. */
export function sql(parts: TemplateStringsArray, ...values: readonly SqlValue[]): Sql {
  const text = parts.reduce((whole, part, index) => whole + render(values[index - 1] as SqlValue) + part);
  return new Sql(text, withMarksOf(UNMARKED, values));
}

export const marked = (mark: Mark, piece: Sql): Sql => new Sql(piece.text, withMarksOf([mark], piece));

/** A SELECT in parentheses, as a part of an expression. */
export const subquery = (parts: TemplateStringsArray, ...values: readonly SqlValue[]): Sql =>
  marked('subquery', sql`(${sql(parts, ...values)})`);

export const identifier = (name: string): Sql => new Sql(mysql.escapeId(name, true));

export const joinSql = (parts: readonly Sql[], separator: string): Sql =>
  new Sql(parts.map(({ text }) => text).join(separator), withMarksOf(UNMARKED, parts));

/** Each condition that is there, joined by AND. */
export function allOf(...conditions: readonly (Sql | false | undefined)[]): Sql {
  const given = conditions.filter((condition) => condition instanceof Sql);
  return given.length === 0 ? sql`TRUE` : sql`(${joinSql(given, ') AND (')})`;
}

export const anyOf = (conditions: readonly Sql[]): Sql =>
  conditions.length === 0 ? sql`FALSE` : sql`((${joinSql(conditions, ') OR (')}))`;

/** Unlike `IN (NULL)`, an empty list can be negated, and the server reads no row for it. */
export const oneOf = (value: Sql, list: readonly SqlValue[]): Sql =>
  list.length === 0 ? sql`FALSE` : sql`(${value} IN (${list}))`;

/** A condition for an optional filter. */
export const when = <T>(value: T | undefined, condition: (value: T) => Sql): Sql | undefined =>
  value === undefined ? undefined : condition(value);

export const escapeLike = (text: string): string => text.replaceAll(/[\\%_]/g, '\\$&');

export const containing = (text: string): string => `%${escapeLike(text)}%`;
