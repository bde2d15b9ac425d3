// The FROM clause of one SELECT. Paths go in as they are met, and out comes a relation with a join for each link that they follow.
import { identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import type { ColumnType, Lookup } from '../column.js';
import { CURRENCY_COLUMN, selectFrom, type Relation, type SalesPeriod } from '../relation.js';
import type { Context, Path, Step } from './paths.js';
import { invalid, LIMITS } from './request.js';

/** One use of a relation. It gathers what is asked of it until its FROM clause is written. */
export interface Table {
  readonly relation: Relation;
  readonly alias: string;
  readonly columns: Set<string>;
  readonly lookups: [column: string, lookup: Lookup][];
  readonly joins: Map<string, { readonly step: Step; readonly table: Table }>;
  /** Whether a row without it fails a condition. It is then an inner join, from which the planner may start. */
  isRequired: boolean;
}

export const openTable = (relation: Relation, alias: string): Table => ({
  relation,
  alias,
  columns: new Set(),
  lookups: [],
  joins: new Map(),
  isRequired: false,
});

const countOf = ({ joins }: Table): number =>
  [...joins.values()].reduce((sum, { table }) => sum + 1 + countOf(table), 0);

/** The table at the end of these links to one row. */
export function tableAt(root: Table, steps: readonly Step[], isRequired = false): Table {
  return steps.reduce((owner, step) => {
    const table = owner.joins.get(step.name)?.table ?? openTable(step.target, `${owner.alias}_${owner.joins.size}`);
    owner.joins.set(step.name, { step, table });
    if (countOf(root) > LIMITS.joins)
      invalid(`This follows more than ${LIMITS.joins} different links. Ask in two calls.`);
    table.isRequired ||= isRequired;
    return table;
  }, root);
}

export function columnIn(table: Table, name: string): Sql {
  table.columns.add(name);
  return sql`${identifier(table.alias)}.${identifier(name)}`;
}

export const valueAt = (root: Table, { steps, name }: Pick<Path, 'steps' | 'name'>): Sql =>
  columnIn(tableAt(root, steps), name);

export const currencyAt = (root: Table, { steps }: Path): Sql => valueAt(root, { steps, name: CURRENCY_COLUMN });

/** What WordPress writes for the characters that it encodes, `&` last. */
const ENTITIES = Object.entries({
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#039;': "'",
  '&#39;': "'",
  '&apos;': "'",
  '&#8216;': '‘',
  '&#8217;': '’',
  '&#8220;': '“',
  '&#8221;': '”',
  '&#8211;': '–',
  '&#8212;': '—',
  '&#8230;': '…',
  '&#215;': '×',
  '&#038;': '&',
  '&amp;': '&',
});

/** The value as it is compared, grouped and sorted. One name can be stored with entities and without. */
export const comparable = (value: Sql, type: ColumnType): Sql =>
  type === 'name'
    ? ENTITIES.reduce((text, [entity, character]) => sql`REPLACE(${text}, ${entity}, ${character})`, value)
    : value;

/** The conditions that a link puts on its far side's rows. */
export const limitsOf = (table: Table, { only = {} }: Step): Sql[] =>
  Object.entries(only).map(([name, value]) => sql`${columnIn(table, name)} = ${value}`);

const DAY_MS = 86_400_000;

/** Days that take in every row which passes the table's look-ups. A bound in UTC can be a day off the site's. */
function periodOf({ request }: Context, { relation, lookups }: Table): SalesPeriod {
  const daysOf = (side: 'from' | 'to', spare: number): string[] =>
    lookups
      .flatMap(([name, lookup]) =>
        lookup.is === side && relation.periodColumns?.includes(name) ? String(lookup.value) : [],
      )
      .map((bound) =>
        new Date(Date.parse(bound.slice(0, 10)) + (bound.length > 10 ? spare * DAY_MS : 0)).toISOString().slice(0, 10),
      )
      .toSorted();
  const [from, to] = [daysOf('from', -1).at(-1), daysOf('to', 1)[0]];
  return { date_from: from, date_to: from && to && to < from ? from : to, date_basis: request.date_basis };
}

async function derivedTable(context: Context, table: Table): Promise<Sql> {
  const { relation, columns, lookups, alias } = table;
  context.scope.access.explored.add(relation.name);
  const select = await selectFrom(context.scope, relation, {
    columns: [...columns],
    lookups,
    period: () => periodOf(context, table),
  });
  return sql`(${select}) ${identifier(alias)}`;
}

/** What follows FROM or JOIN. Call it once every column has been asked for. `on` joins the table to what stands before it. */
export async function fromOf(context: Context, table: Table, on?: Sql): Promise<Sql> {
  const joins = [...table.joins.values()].map(async ({ step, table: joined }) => {
    const [key = ''] = step.on;
    const condition = sql`${columnIn(joined, key)} = ${columnIn(table, step.by)}`;
    return sql`${joined.isRequired ? sql`JOIN` : sql`LEFT JOIN`} ${await fromOf(context, joined, condition)}`;
  });
  const [own, ...others] = await Promise.all([derivedTable(context, table), ...joins]);
  return joinSql([own, ...(on ? [sql`ON ${on}`] : []), ...others], ' ');
}
