import { near } from '../../diagnostics/diagnostic.js';
import { valueAt } from '../../diagnostics/json.js';
import { isInList } from '../../query/statement.js';
import { objectionTo } from '../../wordpress/sql-guard.js';
import { isKeyword, nameOf, significantTokens, tokenize, type Token } from '../../wordpress/sql-tokens.js';
import { takesPeriod } from '../period.js';
import { inSql, type Draft, type Violation, type Rule } from './rule.js';

const HPOS_TABLES = ['wc_orders', 'wc_orders_meta', 'wc_order_addresses', 'wc_order_operational_data'];
const ORDER_POST_TYPES = ['shop_order', 'shop_order_refund'];
const ORDER_POST_META =
  /^_(order_(total|tax|shipping|currency)|customer_user|date_(paid|completed)|(billing|shipping)_\w+)$/;

export const sqlStatement: Rule = (draft) => {
  const { sql } = draft.data;
  if (typeof sql !== 'string') return [];
  const objection = objectionTo(tokenize(sql));
  const tokens = significantTokens(sql);
  return [
    ...(objection
      ? [
          inSql(
            objection,
            'sql-not-a-read',
            `This is not one plain read: ${objection.reason}.`,
            'Write a single SELECT.',
          ),
        ]
      : []),
    ...tokens.flatMap((_, index) => checkInput(draft, tokens, index)),
    ...checkOrderStorage(valueAt(draft.data, ['requires', 'order_storage']), tokens),
    ...checkOutput(draft),
  ];
};

function checkInput({ input }: Draft, tokens: readonly Token[], index: number): Violation[] {
  const token = tokens[index] as Token;
  if (token.text === '?')
    return [inSql(token, 'sql-unknown-input', '"?" binds nothing.', 'Bind an input by name, as :name.')];
  if (token.kind !== 'input' || !input) return [];
  const name = nameOf(token);
  const known = [
    ...input.keys,
    ...['date_from', 'date_to']
      .filter((day) => input.keys.includes(day) || takesPeriod(input))
      .flatMap((day) => [day, `${day}_utc`]),
  ];
  if (!known.includes(name)) {
    const guess = near(name, known);
    const fix = `Declare it in input_schema${guess ? `, or write :${guess}` : ''}.`;
    return [inSql(token, 'sql-unknown-input', `:${name} is not a declared input.`, fix)];
  }
  if (!input.property(name)?.types.has('array') || isInList(tokens, index) || isKeyword(tokens[index + 1], 'IS'))
    return [];
  return [
    inSql(
      token,
      'sql-list-input',
      `:${name} is a list, which has no meaning here.`,
      `Write IN (:${name}) or :${name} IS NULL.`,
    ),
  ];
}

export function checkOrderStorage(required: unknown, tokens: readonly Token[]): Violation[] {
  const isTable = (token: Token, names: readonly string[]): boolean =>
    token.kind !== 'string' &&
    token.kind !== 'relation' &&
    names.some((name) => nameOf(token) === name || nameOf(token).endsWith(`_${name}`));
  const hasLiteral = (test: (text: string) => boolean): boolean =>
    tokens.some((token) => token.kind === 'string' && test(nameOf(token)));
  const hpos = tokens.find((token) => isTable(token, HPOS_TABLES));
  // Products are posts too, so only what the statement asks of these tables shows that it reads orders.
  const readsOrderPosts = !hpos && hasLiteral((text) => ORDER_POST_TYPES.includes(text) || ORDER_POST_META.test(text));
  const token =
    hpos ?? (readsOrderPosts ? tokens.find((candidate) => isTable(candidate, ['posts', 'postmeta'])) : undefined);
  const store = hpos ? 'hpos' : 'posts';
  if (!token || required === store) return [];
  const message = `${nameOf(token)} holds orders only where the ${store} store is active. Elsewhere it is empty or stale.`;
  return [
    inSql(
      token,
      'order-storage',
      message,
      `Use {{shop.orders}}, which reads either store, or add "requires: { order_storage: ${store} }".`,
    ),
  ];
}

function checkOutput({ output }: Draft): Violation[] {
  if (!output) return [];
  const types = output.property('rows')?.types;
  const needsMore = [...output.required].some((key) => key !== 'rows' && key !== 'has_more');
  if (types && (types.size === 0 || types.has('array')) && !needsMore) return [];
  const fix = 'Describe "rows" as an array of objects, and "has_more" as a boolean.';
  return [
    {
      rule: 'sql-output',
      path: ['output_schema'],
      message: 'The result of "sql" is { rows, has_more }, which this schema does not describe.',
      fix,
    },
  ];
}
