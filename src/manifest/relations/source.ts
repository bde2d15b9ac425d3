// Where a declared relation's rows come from. One of the four source keys goes in, and a `Source` comes out.
import { baseOf, holdsPersonal } from '../../model/column.js';
import type { MetaTable } from '../../model/meta.js';
import { columnOf, CURRENCY_COLUMN, META_OWNER_COLUMN, type Open, type Relation } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { postsOfType, WRITTEN_COLUMNS, type RedactTitle } from '../../model/sources/post-type.js';
import { declarationOf, isNamed, isPersonal, resultOf } from '../../query/analysis.js';
import { whyColumnIsMissing, whyTableIsMissing, storedNameOf } from '../../query/missing.js';
import { buildRowCondition, getStoredColumn, type ScreenedRow } from '../../query/screen.js';
import { LINE_META, ORDER_META } from '../../woocommerce/meta-tables.js';
import { ORDER_POST_TYPES } from '../../woocommerce/relations.js';
import { isStoreCreditCoupon, redactCodeIf } from '../../woocommerce/store-credit.js';
import type { Site } from '../../wordpress/site.js';
import { significantTokens, tokenize } from '../../wordpress/sql-tokens.js';
import { allOf, identifier, sql, type Sql } from '../../wordpress/sql.js';
import { unknownColumns } from '../rules/relations.js';
import { checkOrderStorage } from '../rules/sql.js';
import { checkIsRead, readAuthorSql, refuseFirst, type Surroundings } from './author-sql.js';
import { refuse } from './declaration.js';
import { combined, lineageOfColumn, type Lineage } from './lineage.js';
import { lineageOfRawColumn, type Place } from './raw-lineage.js';
import { screenDeclaredColumn } from './screening.js';

export interface Source extends Omit<Relation, 'name' | 'description' | 'links'> {
  /** `columns` are those that the relation has without listing them. This also finds those that it may list. */
  lineageOf(name: string, place: Place): Lineage | undefined;
  /** The names that it is known to have. */
  readonly names: readonly string[];
  readonly size: number;
}

/** What one more SELECT around a source costs. With it, a chain ends long before the server's limit of nesting. */
const SELECT_SIZE = 500;

export function relationSource(relation: Relation, size: number, open: Open): Source {
  return {
    ...relation,
    open,
    names: Object.keys(relation.columns),
    size: size + SELECT_SIZE,
    lineageOf(name) {
      const column = columnOf(relation, name);
      return column && lineageOfColumn(name, column);
    },
  };
}

/** The post types whose title and slug can be a code that is spendable money. */
const SECRET_TITLES: Readonly<Partial<Record<string, RedactTitle>>> = {
  shop_coupon: ({ scope, id }, title) => redactCodeIf(scope, isStoreCreditCoupon(scope, id), title),
};

export function postTypeSource(type: string): Source {
  if (ORDER_POST_TYPES.includes(type.toLowerCase()))
    refuse(
      ['post_type'],
      'order-storage',
      `${type} holds orders, which are posts only on some shops, and are stale copies on others.`,
      'Write "from: shop.orders", or shop.refunds or shop.subscriptions. Those read either store.',
    );
  const posts = postsOfType(type, type.toLowerCase() === 'product_variation', SECRET_TITLES[type.toLowerCase()]);
  const source = relationSource(posts, 0, posts.open);
  return {
    ...source,
    columns: Object.fromEntries(Object.entries(posts.columns).filter(([name]) => !WRITTEN_COLUMNS.includes(name))),
    lineageOf(name, place) {
      const lineage = source.lineageOf(name, place);
      return lineage && { ...lineage, isRaw: WRITTEN_COLUMNS.includes(name) };
    },
  };
}

/** The raw tables whose rows have meta: its table, and the column that it belongs to. */
const META_OF = new Map<string, readonly [MetaTable, string]>([
  ['posts', ['postmeta', 'ID']],
  ['users', ['usermeta', 'ID']],
  ['comments', ['commentmeta', 'comment_ID']],
  ['terms', ['termmeta', 'term_id']],
  ['term_taxonomy', ['termmeta', 'term_id']],
  ['wc_orders', [ORDER_META, 'id']],
  ['woocommerce_order_items', [LINE_META, 'order_item_id']],
]);

export function tableSource({ declaration: { keys } }: Surroundings, table: string): Source {
  const known = table.toLowerCase();
  const tokens = [{ kind: 'table', text: `{{${known}}}`, offset: 0 } as const, ...significantTokens(keys.where ?? '')];
  refuseFirst({ path: ['table'] }, checkOrderStorage(keys.requires?.order_storage, tokens));
  const [metaTable, owner = ''] = META_OF.get(known) ?? [];
  const toRow = (scope: Scope): ScreenedRow => ({
    scope,
    table: known,
    columns: scope.site.columns.get(scope.site.table(table)),
    getColumn: getStoredColumn,
  });

  function valueOf(scope: Scope, name: string): Sql {
    if (name === CURRENCY_COLUMN) return sql`${scope.shopCurrency}`;
    return name === META_OWNER_COLUMN ? getStoredColumn(owner) : screenDeclaredColumn(toRow(scope), name);
  }

  return {
    columns: {},
    names: [],
    size: SELECT_SIZE,
    meta: metaTable && { table: () => metaTable, isOfUsers: metaTable === 'usermeta' },
    whyOff: (site) => whyTableIsMissing(site, table),
    lineageOf: (name, place) => ({
      ...lineageOfRawColumn(place, known, name, (site) => site.table(table)),
      whyMissing: (site) => whyColumnIsMissing(site, [site.table(table)], name),
    }),
    open: async (scope, { lookups }) => ({
      value: (name) => valueOf(scope, name),
      from: () => sql`${scope.table(table)} stored_row`,
      where: allOf(
        buildRowCondition(toRow(scope)),
        ...lookups.map(([name, lookup]) =>
          lookup.is === 'one of'
            ? sql`${valueOf(scope, name)} IN (${lookup.values})`
            : sql`${valueOf(scope, name)} ${lookup.is === 'from' ? sql`>=` : sql`<=`} ${lookup.value}`,
        ),
      ),
    }),
  };
}

export async function statementSource(around: Surroundings, text: string): Promise<Source> {
  const place = { path: ['sql'] };
  const { columns: listed = {}, currency } = around.declaration.keys;
  checkIsRead(place, tokenize(text));
  const author = await readAuthorSql(around, place, significantTokens(text));
  const { analysis } = author;
  const { columns, open } = analysis.result;
  refuseFirst(place, unknownColumns(analysis));
  const used = analysis.uses.find(isPersonal);
  if (used)
    refuse(
      place.path,
      'personal-use',
      `${used.column} is personal data, so a statement cannot filter, join, group, sort or count by it.`,
      'Use customer_key to tell customers apart. The relation\'s own "where", and a boolean column, may test it.',
      used.token.offset,
    );
  const twice = columns.find(
    ({ name }, at) => name !== undefined && columns.findIndex((one) => isNamed(one, name)) < at,
  );
  if (twice) refuse(place.path, 'sql-syntax', `Two of its columns are called ${twice.name}.`, 'Rename one with AS.');
  const guardsCost = Object.values(listed).some((column) => column?.cost);
  const ofRows = author.lineageOf(analysis.uses, { ...place, guardsCost });

  const readsOrdersMoney = [...columns.flatMap(({ value }) => value.origins), ...analysis.uses].some(
    (origin) => origin.table.relation?.hasCurrency && declarationOf(origin)?.type === 'money',
  );
  const givesAmounts = Object.entries(listed).some(([name, column]) =>
    ['money', 'number'].includes(column?.type ?? resultOf(analysis, column?.sql ?? name).type ?? ''),
  );
  if (readsOrdersMoney && givesAmounts && currency === undefined)
    refuse(
      place.path,
      'mixed-currencies',
      "It reads orders' money, which can be in different currencies, and does not say which.",
      'Select the currency too, group by it, and add "currency: currency".',
    );

  const holdsAnyPersonal = (name: string): boolean =>
    resultOf(analysis, name).origins.some((origin) => holdsPersonal(declarationOf(origin)));
  return {
    columns: {},
    names: columns.flatMap(({ name }) => name?.toLowerCase() ?? []),
    size: author.whole.size + SELECT_SIZE,
    needsCost: author.whole.isCost || ofRows.isCost,
    whyOff: (site) => author.whole.whyOff?.(site),
    lineageOf(name, at) {
      const isListed = columns.some((column) => isNamed(column, name));
      if (!isListed && open.length === 0) return undefined;
      const { origins, isBare, type } = resultOf(analysis, name);
      const lineage = author.lineageOf(origins, at);
      const declared = isBare && origins.every(declarationOf) ? origins.map(declarationOf)[0] : undefined;
      const tables = (site: Site): string[] => open.map((one) => storedNameOf(one, site.table) ?? '');
      return {
        ...combined([lineage]),
        column: declared && { ...declared, notNull: undefined },
        given: (site) => (isBare && origins.length === 1 ? lineage.given?.(site) : type && baseOf(type)),
        whyMissing: (site) => (isListed ? undefined : whyColumnIsMissing(site, tables(site), name)),
      };
    },
    async open(scope, request) {
      const wants = (name: string): boolean => request.columns.includes(name.toLowerCase());
      const select = await author.write(scope, { isClear: request.columns.some(holdsAnyPersonal), wants });
      return {
        value: (name) => (name === CURRENCY_COLUMN ? sql`${scope.shopCurrency}` : sql`selected.${identifier(name)}`),
        from: () => sql`(${select}) selected`,
      };
    },
  };
}
