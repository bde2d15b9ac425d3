// Statements that run, and give a plausible wrong answer.
import { declarationOf, type Origin, type Analysis, type Table } from '../../query/analysis.js';
import { isKeyedValue, keysOf, literalsOf, testsKey } from '../../query/raw.js';
import { CORE_STATUSES } from '../../woocommerce/orders/statuses.js';
import { nameOf, textOfString } from '../../wordpress/sql-tokens.js';
import { resultColumns } from './result.js';
import { inSql, type Violation, type Rule } from './rule.js';

const RAW_MONEY_COLUMNS = /^(total_amount|tax_amount|(shipping|discount)_(total|tax)_amount)$/;
const RAW_MONEY_KEYS =
  /^_(order_(total|tax|shipping|shipping_tax)|cart_discount|refund_amount|line_(sub)?(total|tax))$/;
const LOCAL_TIMES = /^(post_date|post_modified|comment_date)$/;
const ANALYTICS_TABLES = /(^|_)wc_(order_stats|\w+_lookup)$/;

const keysSpeltOut = (analysis: Analysis, origin: Origin): string[] =>
  isKeyedValue(origin) ? literalsOf(keysOf(analysis, origin).constants) : [];

function isOrderMoney(analysis: Analysis, origin: Origin): boolean {
  const declared = declarationOf(origin);
  if (declared) return declared.type === 'money' && origin.table.relation?.hasCurrency === true;
  return (
    RAW_MONEY_COLUMNS.test(origin.column) || keysSpeltOut(analysis, origin).some((key) => RAW_MONEY_KEYS.test(key))
  );
}

/** One order has one currency. */
function settlesCurrency(analysis: Analysis, origin: Origin): boolean {
  const { table, column } = origin;
  const isOrderId =
    column === 'id'
      ? /orders$|^(refunds|order_lines|posts)$/.test(table.name)
      : /^(parent_)?order_id$|^post_id$|^refund_id$/.test(column);
  return column === 'currency' || isOrderId || keysSpeltOut(analysis, origin).includes('_order_currency');
}

function mixedCurrencies(analysis: Analysis): Violation[] {
  // A test of the currency anywhere, as in a subquery or in `SUM(IF(currency = 'EUR', …))`, shows that the author knows.
  const isTested = analysis.comparisons.some(
    ({ subject, isOptional }) =>
      !isOptional &&
      subject.origins.some(
        (origin) => origin.column === 'currency' || keysSpeltOut(analysis, origin).includes('_order_currency'),
      ),
  );
  return analysis.sums.flatMap(({ token, value, fixed }) => {
    const amount = value.origins.find((origin) => isOrderMoney(analysis, origin));
    if (!amount || isTested || fixed.some((origin) => settlesCurrency(analysis, origin))) return [];
    const message = `This adds up ${amount.column} across orders, which can be in different currencies.`;
    return inSql(
      token,
      'mixed-currencies',
      message,
      "Group by the order's currency too, or keep to one.",
      amount.column,
    );
  });
}

const isLocalTime = ({ table, column }: Origin): boolean => !table.relation && LOCAL_TIMES.test(column);

const localTime = ({ token, column }: Origin, what: string, key: string): Violation =>
  inSql(token, 'local-time', `${column} is in the site's time zone, and is ${what}.`, `Use ${column}_gmt.`, key);

function statusPrefix({ comparisons, tokens }: Analysis): Violation[] {
  const namesOrders = tokens.some((token) => token.kind === 'string' && nameOf(token) === 'shop_order');
  const isRawStatus = ({ table, column }: Origin, status: string): boolean =>
    !table.relation &&
    (column === 'post_status'
      ? namesOrders || status !== 'pending'
      : column === 'status' && /wc_order(s|_stats)$/.test(table.name));
  return comparisons.flatMap(({ subject, constants, isPlain }) => {
    const statuses = subject.isBare && isPlain ? literalsOf(constants) : [];
    return constants.flatMap((token) => {
      const status = token.kind === 'string' ? textOfString(token) : '';
      if (!statuses.includes(status)) return [];
      const finding = (message: string, right: string): Violation =>
        inSql(token, 'status-prefix', message, `Write '${right}'.`, status);
      if (
        status.startsWith('wc-') &&
        subject.origins.some(({ table, column }) => table.relation?.name === 'shop.orders' && column === 'status')
      )
        return finding("A relation's status has no wc- in front, so this matches no order.", status.slice(3));
      const isBare = CORE_STATUSES.includes(status) && !statuses.includes(`wc-${status}`);
      return isBare && subject.origins.some((origin) => isRawStatus(origin, status))
        ? finding('A stored order status has wc- in front, so this matches no order.', `wc-${status}`)
        : [];
    });
  });
}

function rawTable({ token, name, hasDatabaseName }: Table): Violation[] {
  const violations: Violation[] = [];
  if (token.kind !== 'table' && (!hasDatabaseName || name.startsWith('wp_'))) {
    const message = `${name} is named with a fixed prefix, which differs between shops, and between the sites of a network.`;
    violations.push(inSql(token, 'fixed-prefix', message, `Write {{${name.replace(/^[^_]*_(\d+_)?/, '')}}}.`, name));
  }
  if (ANALYTICS_TABLES.test(name)) {
    const message = `${name} is a copy that WooCommerce fills in the background, and is often stale or incomplete.`;
    violations.push(
      inSql(token, 'analytics-table', message, 'Use a relation: "flavor-mcp relations" lists them.', name),
    );
  }
  return violations;
}

/** WordPress puts the site's prefix in front of these keys of a user, and of the option that holds the roles. */
const PREFIXED_KEYS =
  /^wp\w*?_(\d+_)?(capabilities|user_level|user_roles|user-settings(-time)?|persisted_preferences)$/i;

const prefixedKeys = ({ comparisons }: Analysis): Violation[] =>
  comparisons
    .filter((comparison) => testsKey(comparison))
    .flatMap(({ constants }) => constants)
    .flatMap((token) => {
      const key = token.kind === 'string' ? textOfString(token).replaceAll('\\_', '_') : '';
      const [, , bare] = PREFIXED_KEYS.exec(key) ?? [];
      if (!bare) return [];
      const message = `${key} starts with a fixed prefix, which differs between shops, and between the sites of a network.`;
      const fix = `Match it with LIKE '%\\_${bare}', which on a network finds every site's, or waive this for a single site.`;
      return inSql(token, 'fixed-prefix', message, fix, key);
    });

export const sqlTraps: Rule = ({ analysis, output }) => {
  if (!analysis || analysis.problem) return [];
  const shownAsUtc = resultColumns(analysis, output).flatMap(({ key, value, shape }) => {
    const origin = value.isBare ? value.origins.find(isLocalTime) : undefined;
    const isUtc = shape.schemas.some(({ schema }) => schema.format === 'date-time');
    return origin && isUtc ? localTime(origin, 'given out as if it were UTC', key) : [];
  });
  const comparedWithUtc = analysis.comparisons.flatMap(({ subject, constants }) => {
    const origin = subject.isBare ? subject.origins.find(isLocalTime) : undefined;
    const isUtc = constants.some(({ text }) => /^:date_(from|to)_utc$/.test(text));
    return origin && isUtc ? localTime(origin, 'compared with a time in UTC', origin.column) : [];
  });
  const raw = [...analysis.tables.values()].filter(({ token }) => token.kind !== 'relation');
  return [
    ...mixedCurrencies(analysis),
    ...shownAsUtc,
    ...comparedWithUtc,
    ...statusPrefix(analysis),
    ...raw.flatMap(rawTable),
    ...prefixedKeys(analysis),
  ];
};
