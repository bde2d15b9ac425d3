// A question with groups or measures goes in, and a page of its groups comes out.
import { allOf, identifier, sql, type Sql } from '../../wordpress/sql.js';
import { countUpToCap, pageLimit } from '../paging.js';
import type { Relation } from '../relation.js';
import { show } from '../show.js';
import { testOf, type Operand } from './conditions.js';
import { groupingOf, readDimension, showKey, type Dimension } from './dimensions.js';
import { filtered } from './filter.js';
import { isMeasure, readMeasure, type Measure } from './measures.js';
import { cautionsOn } from './notices.js';
import { findUsedPath, type Context, type Path } from './paths.js';
import { invalid, quoted } from './request.js';
import { readSorting, sortedBy, type Found, type Row } from './rows.js';
import { currencyAt, fromOf } from './tables.js';

const CURRENCY = 'currency';

/** The paths of the amounts whose currency splits the groups, one for each table. */
function amountsIn(dimensions: readonly Dimension[], measures: readonly Measure[]): Path[] {
  const amounts = [
    ...measures.flatMap(({ type, path }) => (type === 'money' && path ? path : [])),
    ...dimensions.flatMap(({ path }) =>
      path.column.type === 'money' && !path.steps.some(({ isMany }) => isMany) ? path : [],
    ),
  ];
  const [own, fixed] = [true, false].map((has) =>
    amounts.find(({ relation }) => Boolean(relation.hasCurrency) === has),
  );
  if (own && fixed)
    invalid(
      `${own.text} is in each row's own currency, and ${fixed.text} in the shop's. Ask for each in its own call.`,
    );
  return [...new Map(amounts.map((path) => [path.steps.map(({ name }) => name).join('.'), path])).values()];
}

export async function readGroups(context: Context, relation: Relation): Promise<Found> {
  const { scope, request } = context;
  const {
    group_by: groups = [],
    measures: named = ['count'],
    having = [],
    order_by: sortings = [],
    columns = [],
  } = request;
  const stray = columns.find((key) => !groups.includes(key) && !named.includes(key));
  if (stray !== undefined)
    invalid(
      `With group_by or measures, a row has only those. Leave columns out, or move ${quoted(stray)} to group_by.`,
    );
  if (groups.includes('count') && named.includes('count'))
    invalid('A column and a measure would both be called count in a row. Send the measure as "COUNT".');
  const dimensions = [...new Set(groups)].map((key) => readDimension(context, relation, key));
  const measures: Measure[] = [];
  /** `having` and `order_by` may name a measure that is not shown. */
  function measureNamed(typed: string, argument: string): Operand {
    const measure = readMeasure(context, relation, typed, argument);
    if (!measures.some(({ name }) => name === measure.name)) measures.push(measure);
    return { ...measure, value: identifier(`measure${measures.findIndex(({ name }) => name === measure.name)}`) };
  }
  const shown = named.map((key) => ({ key, name: measureNamed(key, 'measures').name }));
  const tests = having.map((condition) => {
    const other = condition.other === undefined ? undefined : measureNamed(condition.other, 'having');
    return testOf(scope.site, measureNamed(condition.column, 'having'), condition, other).sql;
  });
  const sorted = sortings.map(readSorting).map(({ name, isDescending }) => ({
    name: name.toLowerCase(),
    isDescending,
    measure: isMeasure(name) && !groups.includes(name) ? measureNamed(name, 'order_by') : undefined,
  }));
  const amounts = amountsIn(dimensions, measures);

  function groupNamed(name: string): Sql {
    const at = [(one: Dimension) => one.key.trim().toLowerCase(), (one: Dimension) => one.path.text]
      .map((nameOf) => dimensions.findIndex((one) => nameOf(one) === name))
      .find((index) => index >= 0);
    if (at !== undefined || (name === CURRENCY && amounts.length > 0))
      return identifier(`key${at ?? dimensions.length}`);
    findUsedPath(context, relation, name.split(':')[0] ?? '');
    return invalid(
      `Groups are sorted by a group or a measure, and ${quoted(name)} is neither. Send one of: ${[...groups, ...named].join(', ')}.`,
    );
  }
  const chosen = sorted.map(({ name, measure, isDescending }) =>
    sortedBy(measure?.value ?? groupNamed(name), isDescending),
  );

  const { root, where } = await filtered(context, relation);
  const grouping = await groupingOf(context, root, dimensions);
  const keys = [...grouping.keys, ...amounts.map((path) => currencyAt(root, path))];
  const list = [
    ...keys.map((key, index) => sql`${key} AS ${identifier(`key${index}`)}`),
    ...measures.map((measure, index) => sql`${measure.aggregateIn(root)} AS ${identifier(`measure${index}`)}`),
  ];
  const grouped = sql`(SELECT ${list} FROM ${await fromOf(context, root)} ${grouping.join} WHERE ${where}
    ${keys.length > 0 ? sql`GROUP BY ${keys.map((_, index) => index + 1)}` : sql``}) grouped WHERE ${allOf(...tests)}`;
  const order = [...chosen, ...keys.map((_, index) => sortedBy(identifier(`key${index}`), false))];
  const found = await scope.rows<Row>(
    sql`SELECT grouped.*, COUNT(*) OVER () AS total FROM ${grouped} ORDER BY ${order.length > 0 ? order : null} ${pageLimit(request)}`,
  );
  const isPastTheEnd = found.length === 0 && (request.page ?? 1) > 1;

  function rowOf(row: Row): Row {
    const currency = amounts.length > 0 ? row[`key${dimensions.length}`] : undefined;
    const valueOf = (name: string): unknown => {
      const at = measures.findIndex((measure) => measure.name === name);
      return show(scope, measures[at]?.type ?? 'number', row[`measure${at}`], currency);
    };
    return Object.fromEntries([
      ...dimensions.map((dimension, index) => [
        dimension.key,
        showKey(context, dimension, row[`key${index}`], currency),
      ]),
      ...(currency === undefined || groups.includes(CURRENCY) ? [] : [[CURRENCY, currency]]),
      ...shown.map(({ key, name }) => [key, valueOf(name)]),
    ]) as Row;
  }
  const { overlapsBy } = grouping;
  return {
    rows: found.map((row) => () => rowOf(row)),
    total: isPastTheEnd ? await countUpToCap(scope.rows, sql`SELECT 1 FROM ${grouped}`) : Number(found[0]?.total ?? 0),
    notices: () => [
      ...(overlapsBy
        ? [`Groups overlap: a row counts once in each group that its ${overlapsBy} put it in, so do not add them up.`]
        : []),
      ...cautionsOn(context, relation, measures),
    ],
  };
}
