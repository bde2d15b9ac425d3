// The names that are in reach in one SELECT. A column's name goes in, and the value that it stands for comes out.
import type { Model } from '../model/model.js';
import { columnOf } from '../model/relation.js';
import { nameOf, textOfString, type Token } from '../wordpress/sql-tokens.js';
import { eitherOf, isNamed, madeOf, mayBeNamed, rawColumn, roundabout, unknownAt } from './analysis.js';
import type { Fact, Notes, Origin, Output, OutputColumn, Table, Value } from './analysis.js';
import type { Parsed } from './parse.js';
import type { Query } from './syntax.js';

export interface FromItem {
  readonly alias: string;
  readonly output: Output;
  /** Absent for a subquery. */
  readonly table?: Table;
  /** Whether USING or NATURAL makes one column of its own and another's. */
  isMerged?: boolean;
}

/** What is in reach in one SELECT. */
export interface Frame {
  readonly notes: Notes;
  readonly tokenOf: Parsed['tokenOf'];
  readonly isExact: Parsed['isExact'];
  readonly readQuery: (outer: Frame, query: Query) => Output;
  readonly model: Model;
  readonly outer?: Frame;
  readonly ctes: ReadonlyMap<string, Output>;
  readonly items: FromItem[];
  /** The select list, as far as it has been read. */
  readonly aliases: OutputColumn[];
  /** The columns that have one value in each of its groups. */
  readonly fixed: Origin[];
  /** What holds for the current row in this branch of a CASE or IF. */
  readonly given?: readonly Fact[];
  readonly isInSelectList?: boolean;
  /** Outside the aggregates of a GROUP BY, where a key and a value need not be one row's, and with ROLLUP are not. */
  readonly mixesRows?: boolean;
  readonly isNegated?: boolean;
  /** Behind `:input IS NULL OR`. */
  readonly isOptional?: boolean;
  /** In HAVING and ORDER BY, an alias hides a column of the same name. */
  readonly prefersAliases?: boolean;
}

export const frameWithin = (outer: Frame): Frame => ({
  ...outer,
  outer,
  items: [],
  aliases: [],
  fixed: [],
  given: [],
  isInSelectList: false,
  mixesRows: false,
  isNegated: false,
  isOptional: false,
  prefersAliases: false,
});

export function markRead(value: Value): Value {
  for (const { table, column } of value.origins) table.read.add(column);
  return value;
}

export function markProbed({ notes }: Frame, { origins, constants = [] }: Value, isRange = false): void {
  if (origins.length > 0 && constants.length > 0) notes.probes.push({ origins, constants, isRange });
}

/** Notes a use other than passing on. Such a use of a relation's personal column is refused, so it flows no further. */
export function markUsed(frame: Frame, value: Value, isRange = false): Value {
  frame.notes.uses.push(...markRead(value).origins);
  markProbed(frame, value, isRange);
  return { origins: value.origins.filter(({ table }) => !table.relation) };
}

/** A FROM item's column, as its SELECT sees it. */
export function columnIn({ alias, table }: FromItem, { value, isStarred }: OutputColumn, token?: Token): Value {
  const origins = table && token ? value.origins.map((origin) => ({ ...origin, token })) : value.origins;
  return { ...value, origins, qualifier: table || (isStarred && value.qualifier) ? alias : undefined };
}

/** A table of keys and values, which hides an outer table's column of the same name. */
const surelyHas = ({ name: table }: Table, name: string): boolean =>
  /^meta_(key|value)$/i.test(name)
    ? table.endsWith('meta')
    : /^option_(name|value)$/i.test(name) && /(^|_)options$/.test(table);

function mayHave(tables: readonly Table[], name: string): readonly Table[] {
  const sure = tables.filter((table) => surelyHas(table, name));
  return sure.length > 0 ? sure : tables;
}

/** A name, as the server reads it in each of its spellings. */
export const spelt = (token: Token): string =>
  (token.kind === 'string' ? textOfString(token) : nameOf(token).replaceAll('``', '`')).trimStart();

/** What a name can stand for in one SELECT. */
interface Candidates {
  readonly values: readonly Value[];
  /** The raw tables that may have it. */
  readonly guesses: readonly Table[];
  /** What it can be on some servers only, or through a merged column. */
  readonly remote: readonly Value[];
  readonly isDirect: boolean;
  /** Whether the server is sure to look no further out. */
  readonly isSettled: boolean;
}

function candidatesIn(level: Frame, items: readonly FromItem[], token: Token, qualifier?: Token): Candidates {
  const name = spelt(token);
  const matching = (test: typeof isNamed): Value[] =>
    items.flatMap((item) =>
      item.output.columns.filter((column) => test(column, name)).map((column) => columnIn(item, column, token)),
    );
  const columns = matching(isNamed);
  const aliases = qualifier ? [] : level.aliases.filter((column) => isNamed(column, name)).map(({ value }) => value);
  const isAlias = aliases.length > 0 && (level.prefersAliases === true || columns.length === 0);
  const openIn = (own: readonly FromItem[]): readonly Table[] =>
    mayHave(
      own.flatMap(({ output }) => output.open),
      name,
    );
  const guesses = columns.length === 0 ? openIn(items) : [];
  const merged = qualifier || columns.length === 0 ? [] : openIn(items.filter(({ isMerged }) => isMerged));
  const holders = items.filter(({ output }) =>
    columns.length > 0
      ? output.columns.some((own) => isNamed(own, name))
      : output.open.some((own) => guesses.includes(own)),
  );
  // Whether the case of a table's alias counts depends on the server's file system.
  const isSameCase = !qualifier || items.some(({ alias }) => alias === spelt(qualifier));
  const isFound = columns.length > 0 || guesses.some((table) => surelyHas(table, name));
  return {
    values: isAlias ? aliases : columns,
    guesses,
    remote: [...matching(mayBeNamed), ...merged.map((table) => rawColumn(table, name, token))],
    isDirect:
      !isAlias && holders.every(({ table }) => table) && (holders.length === 1 || !holders.some((one) => one.isMerged)),
    isSettled: (isFound && isSameCase) || (isAlias && !level.isInSelectList),
  };
}

const namesIn = ({ table, output }: FromItem): string[] =>
  table?.relation ? Object.keys(table.relation.columns) : output.columns.flatMap(({ name }) => name ?? []);

/** For a name that nothing else in reach has: a later column of the nearest relation that has one. */
function laterColumn(frame: Frame, token: Token, qualifier?: Token): Value | undefined {
  const name = spelt(token).toLowerCase();
  for (let level: Frame | undefined = frame; level; level = level.outer) {
    const items = level.items.filter(
      ({ alias }) => !qualifier || alias.toLowerCase() === spelt(qualifier).toLowerCase(),
    );
    const values = items.flatMap((item) => {
      const { table } = item;
      const column = table?.relation && columnOf(table.relation, name);
      return table && column ? columnIn(item, { value: { ...rawColumn(table, name), type: column.type } }, token) : [];
    });
    if (values.length > 0) {
      frame.notes.later.set(token, false);
      const isOuter = level !== frame;
      return markRead({ ...eitherOf(values), isDirect: !isOuter && values.length === 1, isOuter });
    }
    if (qualifier && items.length > 0) break;
  }
  return undefined;
}

/** Finds a column as the server does: in this SELECT's tables, then its aliases, then in the enclosing SELECT. */
export function resolve(frame: Frame, token: Token, qualifier?: Token): Value {
  const name = spelt(token);
  const [values, remote]: [Value[], Value[]] = [[], []];
  const guesses: Table[] = [];
  const known: string[] = [];
  let [isPlaced, isDirect, isOuter] = [false, true, true];
  for (let level: Frame | undefined = frame; level; level = level.outer) {
    const items = level.items.filter(
      ({ alias }) => !qualifier || alias.toLowerCase() === spelt(qualifier).toLowerCase(),
    );
    // Once a name seems placed, only a subquery's column could still be hidden behind it under another name.
    const own = candidatesIn(level, isPlaced ? items.filter(({ table }) => !table) : items, token, qualifier);
    (isPlaced ? remote : values).push(...own.values);
    remote.push(...own.remote);
    if (!isPlaced) guesses.push(...own.guesses);
    if (!isPlaced && own.values.length + own.guesses.length > 0) {
      isDirect &&= own.isDirect && level === frame;
      isOuter &&= level !== frame;
    }
    known.push(...items.flatMap(namesIn));
    isPlaced ||= own.values.length > 0 || (qualifier !== undefined && items.length > 0);
    if (own.isSettled) break;
  }
  // `wp_posts.ID` can stand for a column of `{{posts}}`.
  if (qualifier && !isPlaced) return ofUnknownTable(frame, token, qualifier);
  const later = values.length + guesses.length === 0 ? laterColumn(frame, token, qualifier) : undefined;
  if (later) return later;
  if (values.length + remote.length === 0) frame.notes.references.push({ token, tables: guesses, known });
  const all = [
    ...values,
    ...guesses.map((table) => rawColumn(table, name, token)),
    ...remote.map((value) => roundabout(madeOf([value]))),
  ];
  if (all.length === 0) return unknownAt(token);
  return markRead(inBranch(frame, { ...eitherOf(all), isDirect: isDirect && remote.length === 0, isOuter }));
}

function inBranch({ given = [], mixesRows }: Frame, value: Value): Value {
  const origins = value.origins.map((origin) => {
    const own = given
      .filter(({ table }) => table === origin.table)
      .map((fact) => ({ ...fact, isProved: fact.isProved && value.isDirect === true && !mixesRows }));
    return own.length > 0 ? { ...origin, given: [...(origin.given ?? []), ...own] } : origin;
  });
  return { ...value, origins };
}

function ofUnknownTable(frame: Frame, token: Token, qualifier: Token): Value {
  const unaliased = [...frame.notes.tables.values()].filter(({ alias, relation }) => !alias && !relation);
  if (unaliased.length > 0)
    return inBranch(
      frame,
      eitherOf(mayHave(unaliased, spelt(token)).map((table) => rawColumn(table, spelt(token), token))),
    );
  frame.notes.references.push({ token: qualifier, tables: [], known: frame.items.map(({ alias }) => alias) });
  return unknownAt(token);
}
