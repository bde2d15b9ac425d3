// The gateways and shipping methods in use. They are registered in PHP, so the orders are the only place to learn of them.
import { AbilityError } from '../../errors.js';
import { asBytes, materialized, shortText, THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { nameOrNull } from '../../model/values.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { orderView } from '../relations/orders.js';
import { storageOf } from '../settings.js';
import { isListedRow } from './statuses.js';
import { methodOf, storedLine } from './stored-line.js';

/** Reading every order would take a large shop seconds. */
const LATEST_ORDERS = 500;
const LINES_AN_ORDER = 5;

export interface Method {
  id: string;
  /** The one that most orders show. */
  title: string | null;
}

/** SELECTs of `id` and `title`. Each reads its table from the end, by the primary key. */
const LATEST_USES = {
  payment_method(scope) {
    const o = orderView(scope, 'o');
    const title = storageOf(scope) === 'hpos' ? o.own('payment_method_title') : o.meta('_payment_method_title');
    return sql`SELECT ${o.payment_method} AS id, ${shortText(title, 100)} AS title FROM ${o.from}
      WHERE ${isListedRow(o)} ORDER BY ${o.id} DESC LIMIT ${LATEST_ORDERS}`;
  },
  shipping_method(scope) {
    const [o, line] = [orderView(scope, 'o'), storedLine(scope)];
    const latest = sql`SELECT ${[line.id, line.orderId, line.type]}, ${shortText(line.name, 100)} AS title FROM ${line.from}
      ORDER BY ${line.id} DESC LIMIT ${LATEST_ORDERS * LINES_AN_ORDER}`;
    return sql`SELECT id, title FROM ${materialized(sql`
      SELECT ${methodOf(line)} AS id, line.title FROM (${latest}) line ${THEN_JOIN} ${o.from} ON ${o.id} = ${line.orderId}
      WHERE ${asBytes(line.type)} = 'shipping' AND ${isListedRow(o)}`)} shipped`;
  },
} satisfies Record<string, (scope: Scope) => Sql>;

type Kind = keyof typeof LATEST_USES;

/** Each id with each of its titles, the most used first. */
async function readTitled(scope: Scope, kind: Kind): Promise<Method[]> {
  const found = await scope.rows<Method>(
    sql`SELECT id, title FROM (${LATEST_USES[kind](scope)}) used WHERE id <> '' GROUP BY id, title ORDER BY COUNT(*) DESC, id, title`,
  );
  return found.map(({ id, title }) => ({ id, title: nameOrNull(title) }));
}

export const readMethods = async (scope: Scope, kind: Kind): Promise<Method[]> =>
  [...Map.groupBy(await readTitled(scope, kind), ({ id }) => id).values()].flatMap(([first]) => first ?? []);

/** For a filter that found nothing: what to send instead, unless the value is in use. A title is refused. */
export async function explainMethod(scope: Scope, kind: Kind, typed: string): Promise<string | undefined> {
  const methods = await readTitled(scope, kind);
  const isTyped = (text: string | null): boolean => text?.toLowerCase() === typed.trim().toLowerCase();
  if (methods.some(({ id }) => isTyped(id))) return undefined;
  const titled = methods.find(({ title }) => isTyped(title));
  if (titled) throw new AbilityError('invalid_input', `${kind} takes an id, and that is a title. Send "${titled.id}".`);
  return `${kind} takes an id. The latest orders have: ${[...new Set(methods.map(({ id }) => id))].join(', ') || 'none'}.`;
}
