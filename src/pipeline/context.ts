import { createShop } from '../answers/shop.js';
import type { Context } from '../manifest/handler.js';
import { forbid, NEEDS_COST } from '../model/access.js';
import type { ModelScope } from '../model/model.js';
import { dayRange, today } from '../wordpress/calendar.js';
import type { Readers } from '../wordpress/knex.js';
import { maybeUnserialize, toPlain } from '../wordpress/php-serialized.js';
import { sql } from '../wordpress/sql.js';
import { createBuilders, type HandlerCall } from './builder.js';
import type { CallDeadline } from './deadline.js';
import { guardCell, getRuleOfKey } from './raw-cells.js';

/** The costly parts are getters, so that a handler pays only for what it takes. */
export function createContext(
  scope: ModelScope,
  userId: number,
  call: HandlerCall,
  readers: Readers,
  deadline: CallDeadline,
): Context {
  const { site, rows } = scope;
  const builders = createBuilders(scope, call);
  let db: Context['db'] | undefined;
  const knex = (): Context['db'] => (db ??= readers.knexFor(deadline, builders.middle));
  return {
    get db() {
      return knex();
    },
    get shop() {
      return createShop(scope, (relation, period) => builders.on(knex(), relation, period));
    },
    get site() {
      const { name, url, timezone } = site;
      const facts = {
        name,
        url,
        timezone,
        today: today(site).toString(),
        asOf: site.asOf,
        currency: site.hasPlugin('woocommerce') ? scope.currency : null,
      };
      scope.access.readLog?.recordResult(facts, []);
      return facts;
    },
    get signal() {
      return deadline.signal;
    },
    caller: Object.freeze({ id: userId, seesPii: scope.access.seesPii }),
    table: site.table,
    async option(name) {
      const [row] = await rows<Record<'name' | 'value', string>>(
        sql`SELECT option_name AS name, option_value AS value FROM ${scope.table('options')} WHERE option_name IN (${name}) LIMIT 1`,
      );
      if (!row) return null;
      // By its stored name, since the collation accepts other spellings.
      const rule = getRuleOfKey(scope, 'options', row.name);
      if (rule.isRedacted) forbid(scope.access, NEEDS_COST);
      return toPlain(maybeUnserialize(guardCell(scope, row, 'option_value', row.value, rule) as string));
    },
    unserialize: (text) => (typeof text === 'string' ? toPlain(maybeUnserialize(text)) : null),
    dayRange: ((from, to) => dayRange(site.timezone, from, to)) as Context['dayRange'],
  };
}
