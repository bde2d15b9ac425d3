// A statement's analysis and a call go in. Out comes a masked SELECT for the place of each relation, or a refusal.
import { forbid } from '../model/access.js';
import { REDACTED } from '../model/privacy/redacted.js';
import type { ModelScope } from '../model/model.js';
import { CURRENCY_COLUMN, selectFrom, type Relation, type SalesPeriod } from '../model/relation.js';
import { show } from '../model/show.js';
import { depthsOf, isKeyword, type Token } from '../wordpress/sql-tokens.js';
import { identifier } from '../wordpress/sql.js';
import { PII_CAPABILITY } from '../wordpress/users.js';
import {
  declarationOf,
  isPersonal,
  relationsIn,
  resultOf,
  type Origin,
  type Analysis,
  type Table,
  type Value,
} from './analysis.js';
import { spelt } from './frame.js';
import { lookupsOn } from './lookups.js';
import { withoutSemijoins } from './semijoins.js';
import { standIn } from './stand-in.js';

export interface RelationCall {
  /** Whether the statement is part of a declaration, and so can read its own relation's row without naming one. */
  readonly isDeclaration?: boolean;
  readonly inputs: Readonly<Record<string, unknown>>;
  periodOf(table: Table): SalesPeriod;
  /** Whether the result needs this column of a `*`. */
  wants(name: string, value: Value): boolean;
}

type Row = Record<string, unknown>;

/** Gives what a masked caller's row holds in place of a PII value. */
type Mask = (row: Row, key: string) => unknown;

export interface Expansion {
  readonly replaced: ReadonlyMap<Token, string>;
  /** Gives the relations' columns in these rows the form that every tool shows, in place. It tells which keys it changed. */
  showRows(rows: readonly Row[], mask?: Mask): string[];
}

/** Works out what stands in for each relation of a statement, or refuses the call. */
export async function expandRelations(analysis: Analysis, scope: ModelScope, call: RelationCall): Promise<Expansion> {
  const { access } = scope;
  const used = access.seesPii ? undefined : analysis.uses.find(isPersonal);
  if (used) {
    forbid(
      access,
      `This filters, joins, groups, sorts or counts by ${used.column}, which is personal data and needs the WordPress capability ${PII_CAPABILITY}.`,
    );
  }
  const isOff = (origin: Origin): boolean => declarationOf(origin)?.whyOff?.(scope.site) !== undefined;
  const wanted = analysis.result.columns.filter(
    ({ name = '', value, isStarred }) => !isStarred || (call.wants(name, value) && !value.origins.some(isOff)),
  );
  const amounts = wanted.map(({ value }) => value).filter((value) => currencyKeyOf(value) !== undefined);

  const expanded = relationsIn(analysis).map(async (table): Promise<[Token, string]> => {
    const own = ({ origins }: Value): string[] =>
      origins.flatMap((origin) => (origin.table === table ? origin.column : []));
    const named = new Set([...table.read, ...wanted.flatMap(({ value }) => own(value))]);
    const { name: relationName = '', columns: known = {} } = table.relation ?? {};
    const relation = scope.model.relations.get(relationName) as Relation;
    // In their declared order, which a `*` gives them.
    const columns = Object.keys(known).filter((name) => named.has(name));
    const aliasOf = (name: string): string => (known[name]?.isLater ? laterAlias(name) : name);
    const request = {
      columns: amounts.some((value) => own(value).length > 0) ? [...columns, CURRENCY_COLUMN] : columns,
      lookups: lookupsOn(analysis, table, call.inputs),
      period: () => call.periodOf(table),
    };
    const select = await selectFrom(scope, relation, request, aliasOf);
    return [table.token, standIn(scope, analysis, table, select, identifier(table.name))];
  });
  const replaced = new Map([
    ...(await Promise.all(expanded)),
    ...askForCurrencies(analysis, amounts),
    ...renameLater(analysis),
    ...(!scope.site.isMariaDb && (expanded.length > 0 || call.isDeclaration) ? withoutSemijoins(analysis) : []),
  ]);
  return { replaced, showRows: (rows, mask = () => REDACTED) => showRows(analysis, scope, rows, mask) };
}

const LATER_PREFIX = 'later ';

/** A later column has another name in its relation's SELECT, so that the server finds it only where we do. */
const laterAlias = (name: string): string => LATER_PREFIX + name.toLowerCase();

const renameLater = ({ later }: Analysis): [Token, string][] =>
  [...later].map(([token, isItem]) => {
    const alias = identifier(laterAlias(spelt(token))).text;
    return [token, isItem ? `${alias} AS ${identifier(spelt(token)).text}` : alias];
  });

const isInOrdersCurrency = ({ isBare, type, origins }: Value): boolean =>
  isBare === true && type === 'money' && origins.every(({ table }) => table.relation?.hasCurrency);

/** The key under which a row holds the currency of this bare amount, where the statement can be made to give it. */
const currencyKeyOf = (value: Value): string | undefined =>
  isInOrdersCurrency(value) && value.qualifier && !value.origins.some(isPersonal)
    ? `${CURRENCY_COLUMN} of ${value.qualifier}`
    : undefined;

/** An amount's decimals go by its currency, which the statement need not select. So we add it to the select list. */
function askForCurrencies({ tokens }: Analysis, amounts: readonly Value[]): [Token, string][] {
  if (amounts.length === 0) return [];
  const depths = depthsOf(tokens);
  const from = tokens.find((token, index) => depths[index] === 0 && isKeyword(token, 'FROM'));
  const columns = amounts.map(
    (value) =>
      `, ${identifier(value.qualifier ?? '').text}.${identifier(CURRENCY_COLUMN).text} AS ${identifier(currencyKeyOf(value) ?? '').text}`,
  );
  return from ? [[from, `${[...new Set(columns)].join('')} FROM`]] : [];
}

/** Whether this column of the result is the engine's own, and is not to be shown. */
export const isAdded = ({ later }: Analysis, key: string): boolean =>
  key.startsWith(CURRENCY_COLUMN) || (later.size > 0 && key.startsWith(LATER_PREFIX));

/** The currency that we asked for beside this amount, or else the one that the statement selects. Undefined means the shop's. */
function currencyFinder(value: Value): (row: Row) => unknown {
  if (!isInOrdersCurrency(value)) return () => undefined;
  const asked = currencyKeyOf(value);
  return (row) => (asked === undefined ? row.currency : (row[asked] ?? row.currency));
}

function showRows(analysis: Analysis, scope: ModelScope, rows: readonly Row[], mask: Mask): string[] {
  const keys = relationsIn(analysis).length > 0 ? Object.keys(rows[0] ?? {}) : [];
  const added = keys.filter((key) => isAdded(analysis, key));
  const shown = keys.filter((key) => {
    const value = resultOf(analysis, key);
    const { type, isBare, origins } = value;
    if (!scope.access.seesPii && origins.some(isPersonal)) {
      for (const row of rows) row[key] = mask(row, key);
    } else if (isBare && type && origins.every(declarationOf) && !added.includes(key)) {
      const currencyOf = currencyFinder(value);
      for (const row of rows) row[key] = show(scope, type, row[key], currencyOf(row));
    } else {
      return false;
    }
    return true;
  });
  for (const row of rows) for (const key of added) delete row[key];
  return shown;
}
