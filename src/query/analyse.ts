// A statement's tokens and the model go in. Out comes its analysis: where each column of the result comes from.
import type { Model } from '../model/model.js';
import { isKeyword, nameOf, type Token } from '../wordpress/sql-tokens.js';
import { constantOf, unwrapped, valueOf } from './analyse-expression.js';
import { columnNamesIn, nameIn, readJoined } from './analyse-from.js';
import { ANY_COLUMN, detached, eitherOf, madeOf, rawColumn, roundabout } from './analysis.js';
import type { Notes, Origin, Output, Analysis, Table, Value } from './analysis.js';
import { demand } from './facts.js';
import { columnIn, frameWithin, markUsed, type Frame } from './frame.js';
import { parse, Unreadable } from './parse.js';
import { adrift, renamed, sideBySide, stacked, valueAt, whole } from './positions.js';
import type { Body, Node, Placed, Query, Select, SelectItem } from './syntax.js';

/** Each turn of a recursive WITH can carry a value one column further. Past this many, that is a roundabout way. */
const PLAIN_TURNS = 3;

const newNotes = (): Notes => ({
  tables: new Map(),
  uses: [],
  probes: [],
  comparisons: [],
  facts: [],
  sums: [],
  references: [],
  later: new Map(),
  windows: [],
  mixesWindows: false,
  makesNulls: false,
  isRoundabout: false,
});

/** Follows every column of a statement, from its table to the result. It needs no database. */
export async function analyseStatement(tokens: readonly Token[], model: Model): Promise<Analysis> {
  try {
    const { query, tokenOf, isExact, needsSimplifying } = await parse(tokens);
    const notes = newNotes();
    const frame = { notes, tokenOf, isExact, readQuery, model, ctes: new Map(), items: [], aliases: [], fixed: [] };
    const result = readQuery(frame, query);
    const isRaw = !tokens.some(({ kind }) => kind === 'relation');
    return { ...notes, isRoundabout: isRaw && (notes.isRoundabout || needsSimplifying()), tokens, result };
  } catch (error) {
    // The parser knows other databases' SQL too, and a tree of theirs can lack what we expect of it.
    if (!(error instanceof Unreadable || error instanceof TypeError)) throw error;
    const problem = error instanceof Unreadable ? error : new Unreadable('a part of it is of an unknown kind');
    return { ...guessAt(tokens), problem };
  }
}

/** Any name may be a table or a column that goes out, and any input a meta key. */
function guessAt(tokens: readonly Token[]): Analysis {
  const tableAt = (token: Token): Table => ({ token, name: nameOf(token), read: new Set() });
  const names = tokens.filter(({ kind }) => kind === 'word' || kind === 'name' || kind === 'table');
  const table = tableAt(tokens[0] as Token);
  const hasStar = tokens.some(({ text }, index) => text === '*' && tokens[index - 1]?.text !== '(');
  const value = madeOf([
    ...names.map((token) => rawColumn(table, nameOf(token), token)),
    ...(hasStar || tokens.some((token) => isKeyword(token, 'TABLE')) ? names.map(tableAt) : [table]).map((one) =>
      rawColumn(one, ANY_COLUMN),
    ),
  ]);
  const subject = madeOf(['meta_key', 'option_name'].map((key) => rawColumn(table, key)));
  const constants = tokens.filter(({ kind }) => kind === 'string' || kind === 'input');
  return {
    ...newNotes(),
    tokens,
    comparisons: [{ subject, is: 'one of', constants, isPlain: false, isInSelectList: false }],
    result: { columns: [{ value }], open: [] },
    makesNulls: true,
    isRoundabout: true,
  };
}

function readQuery(outer: Frame, query: Query): Output {
  const ctes = new Map(outer.ctes);
  const frame = { ...outer, ctes };
  for (const { alias, query: own } of query.with?.cte_tables ?? []) {
    const name = nameIn(frame, alias.name).toLowerCase();
    const named = (output: Output): Output => renamed(output, columnNamesIn(frame, alias));
    const isRecursive = query.with?.recursive && firstBranch(own.body) !== own.body;
    let output = named(
      isRecursive
        ? readQuery(frame, { ...own, body: firstBranch(own.body), order_by: undefined })
        : readQuery(frame, own),
    );
    ctes.set(name, output);
    for (let turn = 0, size = -1; isRecursive && sizeOf(output) > size; turn++) {
      size = sizeOf(output);
      output = grown(output, named(readQuery(frame, own)), turn > PLAIN_TURNS);
      ctes.set(name, output);
    }
  }
  return readBody(frame, query.body, query.order_by?.kind.Expressions.map(({ expr }) => expr) ?? []);
}

const firstBranch = (body: Body): Body =>
  body.SetOperation
    ? firstBranch(body.SetOperation.left)
    : body.Query?.body.SetOperation
      ? firstBranch(body.Query.body)
      : body;

const sizeOf = ({ columns, open }: Output): number =>
  open.length + columns.flatMap(({ value }) => value.origins).length;

/** The next turn of a recursive WITH, with each origin once. */
function grown(last: Output, next: Output, isRoundabout: boolean): Output {
  const idOf = ({ table, column, token, flow }: Origin): string =>
    [table.token.offset, column, token.offset, flow].join();
  const columns = next.columns.map((column, place) => {
    const { origins } = isRoundabout ? roundabout(column.value) : column.value;
    const all = [...origins, ...(last.columns[place]?.value.origins ?? [])];
    return {
      ...column,
      value: { ...column.value, origins: [...new Map(all.map((one) => [idOf(one), one])).values()] },
    };
  });
  return { columns, open: next.open };
}

function readBody(outer: Frame, body: Body, sorting: readonly Node[]): Output {
  if (body.Select) return readSelect(frameWithin(outer), body.Select, sorting);
  const frame = frameWithin(outer);
  const output = body.Query
    ? readQuery(outer, body.Query)
    : body.SetOperation
      ? readUnion(outer, body.SetOperation)
      : body.Values && readValues(frame, body.Values);
  if (!output) throw new Unreadable('it has a TABLE clause');
  frame.items.push({ alias: '', output });
  frame.aliases.push(...output.columns);
  for (const node of sorting) markUsed(frame, byPlaceOrName(frame, output, node));
  return output;
}

function readValues(frame: Frame, { rows }: NonNullable<Body['Values']>): Output {
  frame.notes.isRoundabout = true;
  const values = rows.map(({ content }) => content.map((node) => detached(valueOf(frame, node))));
  const columns = (values[0] ?? []).map((_, place) => eitherOf(values.flatMap((row) => row[place] ?? [])));
  return { columns: columns.map((value, place) => ({ name: `column_${place}`, value })), open: [] };
}

function readUnion(
  frame: Frame,
  { left, right, op, set_quantifier: quantifier }: NonNullable<Body['SetOperation']>,
): Output {
  const output = stacked(whole(readBody(frame, left, [])), whole(readBody(frame, right, [])));
  if (op !== 'Union' || quantifier !== 'All') for (const { value } of output.columns) markUsed(frame, value);
  return output;
}

function readSelect(frame: Frame, select: Select, sorting: readonly Node[]): Output {
  for (const joined of select.from) readJoined(frame, joined);
  const condition = valueOf(frame, select.selection);
  markUsed(frame, condition);
  demand(frame, condition, frame.items);
  const groups = select.group_by.Expressions?.[0] ?? [];
  const grouped = { ...frame, mixesRows: groups.length > 0 };
  const output = sideBySide(
    select.projection.map((item) => {
      const part = readItem(grouped, item);
      frame.aliases.push(...part.columns.filter(({ isStarred }) => !isStarred));
      return part;
    }),
  );

  for (const node of groups) {
    const value = byPlaceOrName(frame, output, node);
    frame.fixed.push(...value.origins);
    markUsed(frame, value);
  }
  const late = { ...grouped, prefersAliases: true };
  markUsed(frame, valueOf(late, [select.having, select.named_window]));
  for (const node of sorting) markUsed(frame, byPlaceOrName(node.Identifier ? late : frame, output, node));
  if (select.distinct !== 'Distinct') return output;
  for (const { value } of output.columns) markUsed(frame, value);
  return whole(output);
}

/** GROUP BY and ORDER BY also take a column's position. */
function byPlaceOrName(frame: Frame, output: Output, node: Node): Value {
  const constant = constantOf(frame, node);
  if (constant?.kind === 'number') return madeOf([valueAt(whole(output), Number(constant.text) - 1)]);
  return constant?.kind === 'input' ? madeOf(whole(output).columns.map(({ value }) => value)) : valueOf(frame, node);
}

function readStar(frame: Frame, item: SelectItem): Output {
  const [qualifier] = item.QualifiedWildcard?.[0].ObjectName.toReversed() ?? [];
  const named = frame.items.filter(({ alias }) => qualifier && alias === nameIn(frame, qualifier.Identifier));
  const items = named.length > 0 ? named : frame.items;
  const { columns, open } = sideBySide(
    items.map((one) => ({
      columns: one.output.columns.map((column) => ({ ...column, value: columnIn(one, column), isStarred: true })),
      open: one.output.open,
    })),
  );
  // USING and NATURAL put the shared columns first, and a qualifier that we cannot place may be any of the tables.
  const isShuffled = named.length === 0 && items.length > 1 && (qualifier || items.some(({ isMerged }) => isMerged));
  return { columns: isShuffled ? columns.map(adrift) : columns, open };
}

/** The server also names `(column)` and `+column` after the column. */
function columnNamedBy(node: Node): Placed | undefined {
  const { Identifier: name, CompoundIdentifier: parts, UnaryOp: unary } = unwrapped(node);
  const { op, expr } = (unary ?? {}) as { op?: string; expr: Node };
  return op === 'Plus' ? columnNamedBy(expr) : ([name ?? parts].flat().at(-1) as Placed | undefined);
}

function readItem(frame: Frame, item: SelectItem): Output {
  const node = item.UnnamedExpr ?? item.ExprWithAlias?.expr;
  if (!node) return readStar(frame, item);
  const { comparisons, windows } = frame.notes;
  const [start, windowsBefore] = [comparisons.length, windows.length];
  const inRow = valueOf({ ...frame, isInSelectList: true }, node);
  const read = detached(inRow);
  if (windows.length > windowsBefore + 1) frame.notes.mixesWindows = true;
  const nearbyTests = comparisons.slice(start).filter(({ isInSelectList }) => isInSelectList);
  const origins = read.origins.map((origin) =>
    nearbyTests.length > 0 && !origin.nearbyTests ? { ...origin, nearbyTests } : origin,
  );
  const alias = item.ExprWithAlias?.alias;
  const last = alias ?? columnNamedBy(node);
  const name = last && nameIn(frame, last);
  const isItem = !alias && last && !node.Nested && frame.notes.later.has(frame.tokenOf(last));
  if (isItem) frame.notes.later.set(frame.tokenOf(last), true);
  const isPlainlyNamed =
    !last ||
    (alias
      ? frame.tokenOf(alias).kind !== 'string' && name === nameOf(frame.tokenOf(alias))
      : !node.Nested && !node.UnaryOp);
  const value = { ...read, origins };
  return {
    columns: [{ name, value: isPlainlyNamed ? value : roundabout(value), isStored: inRow.isDirect && inRow.isBare }],
    open: [],
  };
}
