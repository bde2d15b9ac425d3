import { shortText, startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { textOf } from '../../wordpress/php-serialized.js';
import type { Site } from '../../wordpress/site.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { isActive, PLUGINS } from '../plugins.js';
import type { NumberFormat, Plugin, Switch } from '../plugins/plugin.js';
import { distinctIds, idsByOrderMeta } from './ids.js';
import { storedOrder, type StoredOrder } from './stored.js';

/** The letters of a PHP date format that shops put into a number. */
const DATE_PARTS: Readonly<Record<string, string>> = {
  Y: '%Y',
  y: '%y',
  m: '%m',
  n: '%c',
  d: '%d',
  j: '%e',
  H: '%H',
  i: '%i',
  s: '%s',
};
const MAX_DIGITS = 24;

/** A shop that changed plugins has numbers from both, and the active one's are those in use. */
const activeFirst = (site: Site): Plugin[] =>
  PLUGINS.toSorted((a, b) => Number(isActive(site, b)) - Number(isActive(site, a)));

const keysOf = (plugins: readonly Plugin[]): string[] => [
  ...new Set(
    plugins.flatMap(({ numberKeys = [], numberFormat }) => [
      ...numberKeys,
      ...(numberFormat ? [numberFormat.key] : []),
    ]),
  ),
];

function isOn({ options }: Site, [option, on, byDefault]: Switch): boolean {
  const stored = textOf(options.get(option));
  return stored ? stored === on : byDefault;
}

const formattingPlugin = (site: Site): (Plugin & { numberFormat: NumberFormat }) | undefined =>
  PLUGINS.find(
    (plugin): plugin is Plugin & { numberFormat: NumberFormat } =>
      plugin.numberFormat !== undefined && isActive(site, plugin) && isOn(site, plugin.numberFormat.enabled),
  );

/** NULL for an order that the plugin leaves alone. Both plugins write the date in UTC. */
function formatted(o: StoredOrder, format: NumberFormat): Sql {
  const { site } = o.scope;
  const option = (name: Exclude<keyof NumberFormat, 'enabled' | 'formatsIds' | 'ignoresKey'>): string =>
    textOf(site.options.get(format[name]));
  const date = (php: string): Sql => {
    const pattern = php.replaceAll(
      /\\(.)|./g,
      (letter, escaped?: string) => escaped ?? DATE_PARTS[letter] ?? letter.replace('%', '%%'),
    );
    return php ? sql`COALESCE(DATE_FORMAT(${o.createdAt}, ${pattern}), '')` : sql`''`;
  };
  const { ignoresKey, formatsIds } = format;
  const number = ignoresKey && isOn(site, ignoresKey) ? null : o.meta(format.key);
  const bare = sql`COALESCE(${number}, ${!formatsIds || isOn(site, formatsIds) ? o.id : null})`;
  const padded = sql`LPAD(${bare}, GREATEST(CHAR_LENGTH(${bare}), ${Math.min(Number(option('width')) || 0, MAX_DIGITS)}), '0')`;
  return sql`CONCAT(${option('prefix')}, ${date(option('datePrefix'))}, ${padded}, ${option('suffix')}, ${date(option('dateSuffix'))})`;
}

/** The number that the customer was given. */
export function numberOf(o: StoredOrder): Sql {
  const { site } = o.scope;
  const plugin = formattingPlugin(site);
  const asStored = sql`COALESCE(${shortText(o.meta(keysOf(activeFirst(site))))}, ${o.id})`;
  if (!plugin) return asStored;
  const stored = plugin.numberKeys ? [o.meta(plugin.numberKeys)] : [];
  return shortText(sql`COALESCE(${[...stored, formatted(o, plugin.numberFormat), asStored]})`);
}

const spellings = (typed: string): string[] => {
  const number = typed.trim().replace(/^#/, '');
  return [number, `#${number}`];
};

/** Whether the order answers to this number. One that has a number of its own does not answer to its id: that may be another's. */
export function goesBy(o: StoredOrder, typed: string): Sql {
  const [number = '', hashed = ''] = spellings(typed);
  const counter = o.meta(keysOf(PLUGINS));
  return sql`(${numberOf(o)} IN (${number}, ${hashed}, ${number.replace(/^0+(?=\d+$)/, '')}) OR ${counter} = ${number} OR ${o.meta('_order_number')} = ${number})`;
}

/** SELECTs of the ids of the orders that go by this number, or have it as their id. */
export function idsByNumber(scope: Scope, typed: string): Sql[] {
  const o = storedOrder(scope, 'numbered');
  const among = (keys: readonly string[], numbers: readonly string[]): Sql[] => [
    idsByOrderMeta(scope, keys, (value) => sql`${value} IN (${numbers}) AND ${value} <> ''`),
    sql`SELECT ${o.id} AS id FROM ${o.from} WHERE ${o.id} IN (${numbers.filter((one) => /^\d{1,15}$/.test(one)).map(Number)})`,
  ];
  const stored = among(keysOf(PLUGINS), spellings(typed));
  const format = formattingPlugin(scope.site)?.numberFormat;
  if (!format) return stored;
  // The bare number is some run of the typed digits. Those are tried, and the whole number then decides.
  const digits = typed.replaceAll(/\D/g, '').slice(0, MAX_DIGITS);
  const runs = Array.from(digits, (_, start) =>
    Array.from(digits.slice(start), (_digit, more) => digits.slice(start, start + more + 1)),
  );
  const candidates = distinctIds(among([format.key], [...new Set(runs.flat())]));
  return [
    ...stored,
    sql`SELECT ${o.id} AS id FROM ${startingFrom(candidates, o)} WHERE ${numberOf(o)} IN (${spellings(typed)})`,
  ];
}
