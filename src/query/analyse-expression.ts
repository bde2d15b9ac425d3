// An expression's tree goes in. Out come the columns that it is made of, and what follows from its being true.
import { isObject } from '../diagnostics/json.js';
import type { ColumnType } from '../model/column.js';
import { nameOf, type Token } from '../wordpress/sql-tokens.js';
import { detached, eitherOf, madeOf, NOTHING, roundabout, unknownAt, withFlow } from './analysis.js';
import type { Comparison, Fact, Value } from './analysis.js';
import { factsOf, inEither, switchedBy } from './facts.js';
import { markProbed, markRead, markUsed, resolve, type Frame } from './frame.js';
import { anyColumnOf } from './positions.js';
import {
  AGGREGATES,
  CONVERSIONS,
  COUNTS,
  KEEPS_THE_TYPE,
  KEEPS_THE_VALUE,
  KEEPS_THE_WHOLE,
  MEMBERSHIP_TESTS,
  RESULT_TYPES,
  SEARCHES,
  TAKES_A_UNIT,
} from './sql-functions.js';
import type { Binary, Call, Node, ObjectName, Placed, Query } from './syntax.js';

/** Keys of the tree under which a name is not a column. */
const NOT_VALUES = /^(collation|charset|data_type|span|window_name|NamedWindow|\w*token)$/;

const COMPARISONS: Readonly<Record<string, Comparison['is']>> = {
  Eq: 'one of',
  Gt: 'from',
  GtEq: 'from',
  Lt: 'to',
  LtEq: 'to',
  NotEq: 'other',
  Spaceship: 'other',
};
const MIRRORED: Partial<Record<Comparison['is'], Comparison['is']>> = { from: 'to', to: 'from' };
const ARITHMETIC = ['Plus', 'Minus', 'Multiply', 'Divide'];

type NodeAnalyser = (frame: Frame, node: never) => Value;

export const unwrapped = (node: Node): Node => (isObject(node.Nested) ? unwrapped(node.Nested) : node);

/** The token of a string, number or input. */
export function constantOf(frame: Frame, node: Node): Token | undefined {
  const { Value: value } = unwrapped(node);
  const token = value ? frame.tokenOf(value as Placed) : undefined;
  return token && ['string', 'number', 'input'].includes(token.kind) ? token : undefined;
}

function constantsIn(frame: Frame, node: unknown): Token[] {
  if (typeof node !== 'object' || node === null || 'Subquery' in node) return [];
  const own = 'Value' in node ? constantOf(frame, node) : undefined;
  return own ? [own] : Object.values(node).flatMap((child) => constantsIn(frame, child));
}

/** Notes a test of a value against constants, and tells what follows where it is true. */
function compare(frame: Frame, subject: Value, is: Comparison['is'], others: readonly Node[]): Fact[] {
  const constants = constantsIn(frame, others);
  if (subject.origins.length === 0 || constants.length === 0) return [];
  const isPlain = others.every((other) => constantOf(frame, other)) && constants.every(frame.isExact);
  const { isInSelectList = false, isNegated, isOptional } = frame;
  const comparison = { subject, is, constants, isPlain, isInSelectList, isNegated, isOptional };
  frame.notes.comparisons.push(comparison);
  return factsOf(comparison);
}

const test = (frame: Frame, values: readonly Value[], implies?: readonly Fact[], isRange = false): Value => ({
  ...withFlow(markUsed(frame, madeOf(values), isRange), 'tested'),
  type: 'boolean',
  implies,
});

const isWholeOrConstant = ({ isBare, isWhole, origins }: Value): boolean =>
  isBare === true || isWhole === true || origins.length === 0;

/** A caller who must give a column's whole value learns nothing from the answer but that. */
const asWholes = (values: readonly Value[]): readonly Value[] =>
  values.every(isWholeOrConstant) ? values.map((value) => ({ ...value, constants: [] })) : values;

const keepWhole = (result: Value, values: readonly Value[]): Value => ({
  ...result,
  isWhole: values.every(isWholeOrConstant),
});

function readComparison(frame: Frame, { left, op, right }: Binary): Value {
  const is = COMPARISONS[op] ?? 'other';
  const [a, b] = [valueOf(frame, left), valueOf(frame, right)];
  const facts = [...compare(frame, a, is, [right]), ...compare(frame, b, MIRRORED[is] ?? is, [left])];
  const isConstant = ({ origins, isOuter }: Value): boolean => origins.length === 0 || isOuter === true;
  if (is === 'one of') frame.fixed.push(...(isConstant(b) ? a.origins : []), ...(isConstant(a) ? b.origins : []));
  return test(frame, is in MIRRORED ? [a, b] : asWholes([a, b]), facts, is in MIRRORED);
}

function readOr(frame: Frame, { left, right }: Binary): Value {
  const { IsNull: tested } = unwrapped(left);
  const input = isObject(tested) && !frame.isOptional ? constantOf(frame, tested) : undefined;
  if (input?.kind === 'input') {
    const value = valueOf({ ...frame, isOptional: true }, right);
    return test(frame, [value], switchedBy(input, value));
  }
  const [a, b] = [valueOf(frame, left), valueOf(frame, right)];
  return test(frame, [a, b], inEither(a, b));
}

function readBinary(frame: Frame, binary: Binary): Value {
  const { left, op, right } = binary;
  if (op in COMPARISONS) return readComparison(frame, binary);
  if (op === 'Or') return readOr(frame, binary);
  const sides = [valueOf(frame, left), valueOf(frame, right)];
  if (op === 'And')
    return test(
      frame,
      sides,
      sides.flatMap(({ implies = [] }) => implies),
    );
  if (op.endsWith('Arrow')) return keepWhole(madeOf(sides), sides);
  if (!ARITHMETIC.includes(op)) return madeOf(sides);
  return withFlow(madeOf(sides, arithmeticType(op, sides[0]?.type, sides[1]?.type)), 'converted');
}

function arithmeticType(op: string, left?: ColumnType, right?: ColumnType): ColumnType | undefined {
  const types = [left, right];
  if (!types.every((type) => type === 'money' || type === 'number' || type === 'integer')) return undefined;
  if (op === 'Divide') return left === 'money' && right !== 'money' ? 'money' : 'number';
  return types.includes('money') ? 'money' : types.includes('number') ? 'number' : 'integer';
}

function readCall(frame: Frame, { name, args, over, within_group: ranked }: Call): Value {
  const token = frame.tokenOf((name.at(-1) as Call['name'][number]).Identifier);
  const called = nameOf(token).toUpperCase();
  const { args: given = [args], clauses = [] } = (typeof args === 'object' && args.List) || {};
  if (over) frame.notes.windows.push(token);
  const isAggregate = AGGREGATES.test(called);
  const inner = {
    ...frame,
    prefersAliases: frame.prefersAliases && !/^(SUM|AVG|COUNT|MIN|MAX|GROUP_CONCAT)$/.test(called),
    given: isAggregate || over ? [] : frame.given,
    mixesRows: frame.mixesRows && (!isAggregate || Boolean(over) || called === 'ANY_VALUE'),
  };
  if (called === 'IF') return readIf(frame, given);
  const values = given.slice(TAKES_A_UNIT.includes(called) ? 1 : 0).map((argument) => valueOf(inner, argument));
  const [first = NOTHING] = values;
  const window = valueOf({ ...frame, given: [] }, [clauses, over]);
  const sorted = withFlow(markUsed(frame, window), 'tested');

  if (COUNTS.includes(called)) {
    frame.notes.makesNulls = true;
    markUsed(frame, madeOf(values));
    return { ...sorted, type: 'integer', isCount: true };
  }
  if (/^(MEDIAN|PERCENTILE_(CONT|DISC))$/.test(called)) {
    const [{ expr } = {}] = (ranked ?? []) as { expr?: Node }[];
    const value = expr ? valueOf(inner, expr) : first;
    const type =
      value.type === 'money' ? 'money' : value.type === 'integer' || value.type === 'number' ? 'number' : undefined;
    frame.notes.makesNulls = true;
    return madeOf([markUsed(frame, roundabout(value)), sorted], type);
  }
  if (called === 'SUM' || called === 'AVG') {
    frame.notes.makesNulls = true;
    frame.notes.sums.push({ token, value: first, fixed: over ? window.origins : frame.fixed });
    const isWhole = called === 'SUM' && (first.type === 'integer' || first.type === 'boolean');
    return madeOf(
      [withFlow(markUsed(frame, first), 'converted'), sorted],
      first.type === 'money' ? 'money' : isWhole ? 'integer' : first.type && 'number',
    );
  }
  if (KEEPS_THE_VALUE.includes(called) && sorted.origins.length === 0) {
    frame.notes.makesNulls = true;
    return detached(first);
  }
  const type = Object.entries(RESULT_TYPES).find(([, names]) => names.includes(called))?.[0] as ColumnType | undefined;
  const result = madeOf(
    [...(MEMBERSHIP_TESTS.test(called) ? asWholes(values) : values), sorted],
    KEEPS_THE_TYPE.includes(called) ? commonType(values.slice(0, called === 'ROUND' ? 1 : undefined)) : type,
  );
  if (SEARCHES.test(called)) markProbed(frame, result);
  if (called.endsWith('LENGTH')) return withFlow(result, 'tested');
  if (KEEPS_THE_WHOLE.test(called)) return keepWhole(result, values);
  return CONVERSIONS.test(called) ? withFlow(result, 'converted') : result;
}

const whereTrue = (frame: Frame, facts: readonly Fact[] = []): Frame => ({
  ...frame,
  given: [...(frame.given ?? []), ...facts],
});

function readIf(frame: Frame, [condition, ...branches]: readonly unknown[]): Value {
  const tested = valueOf(frame, condition);
  const results = branches.map((branch, place) =>
    valueOf(place === 0 ? whereTrue(frame, tested.implies) : frame, branch),
  );
  return madeOf([test(frame, [tested]), ...results], commonType(results));
}

/** Of the branches of a CASE. A bare 0 or NULL goes with any type. */
function commonType(values: readonly Value[]): ColumnType | undefined {
  const columns = values.filter(({ origins }) => origins.length > 0);
  const type = eitherOf((columns.length > 0 ? columns : values).map((value) => madeOf([], value.type))).type;
  return type === 'name' ? 'text' : type;
}

function readCase(
  frame: Frame,
  node: { operand?: Node; conditions: { condition: Node; result: Node }[]; else_result?: Node },
): Value {
  const operand = valueOf(frame, node.operand);
  const branches = node.conditions.map(({ condition, result }) => {
    const tested = valueOf(frame, condition);
    const facts = node.operand ? compare(frame, operand, 'one of', [condition]) : tested.implies;
    return { tested: test(frame, asWholes([operand, tested])), result: valueOf(whereTrue(frame, facts), result) };
  });
  const results = [
    ...branches.map(({ result }) => result),
    ...(node.else_result ? [valueOf(frame, node.else_result)] : []),
  ];
  return madeOf([...branches.map(({ tested }) => tested), ...results], commonType(results));
}

function readSubquery(frame: Frame, query: Query): Value {
  frame.notes.makesNulls = true;
  const { columns, open } = frame.readQuery(frame, query);
  const { origins, isBare, type, constants } = eitherOf([
    ...columns.map(({ value }) => value),
    ...open.map(anyColumnOf),
  ]);
  return markRead({ origins, isBare, type, constants });
}

function readPattern(frame: Frame, { expr, pattern, negated }: { expr: Node; pattern: Node; negated: boolean }): Value {
  const subject = valueOf(frame, expr);
  const facts = compare(negated ? { ...frame, isNegated: !frame.isNegated } : frame, subject, 'like', [pattern]);
  return test(frame, [subject, valueOf(frame, pattern)], negated ? [] : facts);
}

function readName(frame: Frame, parts: readonly Placed[]): Value {
  const [name, qualifier] = parts.map(frame.tokenOf).toReversed() as [Token, Token?];
  return resolve(frame, name, qualifier);
}

const READERS: Readonly<Record<string, NodeAnalyser>> = {
  Identifier: (frame, name: Placed) => readName(frame, [name]),
  CompoundIdentifier: readName,
  Value(frame, node: Placed) {
    const token = frame.tokenOf(node);
    const { kind, text } = token;
    const type = kind === 'string' ? 'text' : kind !== 'number' ? undefined : /^\d+$/.test(text) ? 'integer' : 'number';
    return { origins: [], type, constants: kind === 'word' ? [] : [token] };
  },
  // To the server, any other word before a string is a column before its alias.
  TypedString: (frame, { data_type: type, value }: { data_type: unknown; value: Placed }) =>
    /^\W*(Date|Time|Timestamp)\b/.test(JSON.stringify(type)) ? NOTHING : unknownAt(frame.tokenOf(value)),
  MatchAgainst(frame, { columns, match_value: pattern }: { columns: ObjectName[]; match_value: Placed }) {
    const values = columns.map((parts) =>
      readName(
        frame,
        parts.map(({ Identifier }) => Identifier),
      ),
    );
    return test(frame, [...values, valueOf(frame, { Value: pattern })]);
  },
  Nested: (frame, node: Node) => valueOf(frame, node),
  Unnamed: (frame, node: Node) => valueOf(frame, node),
  Expr: (frame, node: Node) => valueOf(frame, node),
  UnaryOp(frame, { op, expr }: { op: string; expr: Node }) {
    const value = valueOf(op === 'Minus' || op === 'Plus' ? frame : { ...frame, isNegated: !frame.isNegated }, expr);
    // The server ignores a unary plus, even before a text.
    return op === 'Minus' || op === 'Plus' ? madeOf([value], value.type) : test(frame, [value]);
  },
  BinaryOp: readBinary,
  Function: readCall,
  Case: readCase,
  Subquery: readSubquery,
  Exists(frame, { subquery }: { subquery: Query }) {
    frame.readQuery(frame, subquery);
    return madeOf([], 'boolean');
  },
  In(frame, { expr, target, negated }: { expr: Node; target: { List?: Node[] }; negated: boolean }) {
    const subject = valueOf(frame, expr);
    const facts = compare(frame, subject, negated ? 'other' : 'one of', target.List ?? []);
    return test(frame, asWholes([subject, valueOf(frame, target)]), facts);
  },
  Between(frame, { expr, low, high, negated }: Record<'expr' | 'low' | 'high', Node> & { negated: boolean }) {
    const subject = valueOf(frame, expr);
    const facts = [
      ...compare(frame, subject, negated ? 'other' : 'from', [low]),
      ...compare(frame, subject, negated ? 'other' : 'to', [high]),
    ];
    return test(frame, [subject, valueOf(frame, [low, high])], facts, true);
  },
  // With a second argument it removes a chosen prefix, and is then no longer the whole.
  Trim(frame, { expr, ...rest }: { expr: Node }) {
    const [value, characters] = [valueOf(frame, expr), valueOf(frame, rest)];
    return { ...madeOf([value, characters]), isWhole: isWholeOrConstant(value) && !characters.constants?.length };
  },
  Like: readPattern,
  RLike: readPattern,
};

/** Follows an expression to the columns that it is made of, and notes what it does with them. */
export function valueOf(frame: Frame, node: unknown): Value {
  if (typeof node !== 'object' || node === null) return NOTHING;
  const entries = Object.entries(node).filter(([key]) => !NOT_VALUES.test(key));
  const [kind = '', body] = entries.length === 1 ? (entries[0] ?? []) : [];
  if (Object.hasOwn(READERS, kind)) return (READERS[kind] as NodeAnalyser)(frame, body as never);

  const parts = entries.map(([, child]) => valueOf(frame, child));
  if (kind === 'Position') markProbed(frame, madeOf(parts));
  // Whether a value is there tells next to nothing of it.
  if (kind.startsWith('Is')) return { ...test(frame, parts), origins: [] };
  return /^(AllOp|AnyOp|MemberOf)$/.test(kind) ? test(frame, parts) : madeOf(parts);
}
