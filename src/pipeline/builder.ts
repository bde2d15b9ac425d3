// A handler's `db` and `shop.from()`. Each statement is analysed and guarded as a manifest's `sql` is.
import type { Knex } from 'knex';
import { checkArguments } from '../answers/arguments.js';
import type { LoadedHandler } from '../catalog/ability.js';
import { nearest } from '../diagnostics/diagnostic.js';
import type { JsonObject } from '../diagnostics/json.js';
import { AbilityError, StatementError } from '../errors.js';
import type { Manifest } from '../manifest/manifest.js';
import { getThreshold } from '../manifest/withheld.js';
import type { Access } from '../model/access.js';
import { holdsCost } from '../model/column.js';
import { fullNameOf, whyRelationIsOff, type ModelScope } from '../model/model.js';
import { foldText, splitWords } from '../model/privacy/phrase-index.js';
import { createTokenizer } from '../model/privacy/tokens.js';
import type { SalesPeriod } from '../model/relation.js';
import { declarationOf, relationsIn, type Analysis, type Value } from '../query/analysis.js';
import { expandRelations, isAdded, type Expansion } from '../query/expand.js';
import { guardRawTables } from '../query/guard-raw.js';
import { getConstantValues } from '../query/raw-classes.js';
import type { Middle } from '../wordpress/knex.js';
import type { Site } from '../wordpress/site.js';
import { nameOf, relationNameOf } from '../wordpress/sql-tokens.js';
import { forbidOnRead, guardRows } from './handler-rows.js';
import { prepareHandlerStatement, type HandlerStatement } from './handler-statement.js';
import type { ColumnLoader } from './table-columns.js';

export interface HandlerCall {
  readonly manifest: Manifest;
  readonly handler: LoadedHandler;
  readonly input: JsonObject;
  readonly loadColumns: ColumnLoader;
}

export interface Builders {
  readonly on: (db: Knex, relation: string, period?: SalesPeriod) => Knex.QueryBuilder;
  readonly middle: Middle;
}

const isCost = ({ origins }: Value): boolean => origins.some((origin) => holdsCost(declarationOf(origin)));

function checkRelation(
  { site, model: { relations, broken } }: ModelScope,
  name: string,
  columns?: Iterable<string>,
): void {
  const relation = relations.get(name);
  const shown = (full: string): string => full.replace(/^shop\./, '');
  if (!relation) {
    const advice = broken.has(name)
      ? 'Its declaration has an error.'
      : `Did you mean ${shown(nearest(name, [...relations.keys()]) ?? '')}?`;
    throw new StatementError(`There is no relation ${shown(name)}. ${advice}`, shown(name));
  }
  const reason = whyRelationIsOff(site, relation, columns);
  if (reason)
    throw new AbilityError(
      'not_found',
      `This site has no ${shown(name)}${columns ? ' with those columns' : ''}. ${reason}`,
    );
}

function checkReading(scope: ModelScope, analysis: Analysis): void {
  const { tokens, problem, references } = analysis;
  for (const token of tokens) if (token.kind === 'relation') checkRelation(scope, relationNameOf(token));
  for (const { token, read } of relationsIn(analysis)) checkRelation(scope, relationNameOf(token), read);
  if (problem) throw new Error(`A statement on a relation cannot be followed: ${problem.message}.`);
  const unknown = references.find(({ tables }) => tables.length === 0);
  if (!unknown) return;
  const name = nameOf(unknown.token);
  throw new StatementError(`Nothing in reach is called ${name}. Did you mean ${nearest(name, unknown.known)}?`, name);
}

/** A constant is the author's if all its words are in the handler's source, and the caller sent no part of it. */
function isCallerControlled({ callerValues }: Access, handler: LoadedHandler, value: unknown): boolean {
  const text = foldText(String(value));
  const words = splitWords(text);
  return callerValues.values().some((sent) => {
    const sentText = foldText(String(sent));
    const sentWords = splitWords(sentText);
    if (sentWords.length === 0 && text.includes(sentText)) return true;
    return words.some((word) => sentWords.includes(word) || !handler.getSourceWords().has(word));
  });
}

export function createBuilders(
  callScope: ModelScope,
  { manifest, handler, input, loadColumns }: HandlerCall,
): Builders {
  const { access, site, model } = callScope;
  const scope = { ...callScope, usesTokens: true };
  const periods: SalesPeriod[] = [];
  const toToken = createTokenizer(scope);

  function maskWithToken(row: JsonObject, key: string): unknown {
    const token = toToken(row[key]);
    // A row that is returned as it is then shows the mask for NULL too, as a manifest's does.
    if (!token) access.readLog?.recordField(row, key, token, { dataClass: 'pii' });
    return token;
  }

  /** Puts each relation's SELECT in its place, and returns what then gives the rows their form. */
  async function expand({ analysis, inputs }: HandlerStatement): Promise<Expansion> {
    checkReading(scope, analysis);
    const expansion = await expandRelations(analysis, scope, {
      inputs,
      periodOf: ({ token }) => periods[Number(/\.(\d+)/.exec(token.text)?.[1])] ?? periodIn(input, site),
      wants: (_name, value) => access.seesCost || !isCost(value),
    });
    return { ...expansion, showRows: (rows) => expansion.showRows(rows, maskWithToken) };
  }

  const middle: Middle = async (query, read) => {
    const prepared = await prepareHandlerStatement(query.sql, model);
    if (!prepared) return read(query.sql);
    const { analysis, inputs, statement, hasRelations } = prepared;
    const expansion = hasRelations ? await expand(prepared) : undefined;
    const context = { analysis, inputs, fields: scope.fields, site: await loadColumns(site, analysis) };
    const guard = guardRawTables(context, scope, {
      isHandler: true,
      isOutput: () => true,
      getThreshold: (name) => (access.seesPii ? 'secret' : getThreshold(manifest, name)),
      isCallerControlled: (constant) =>
        getConstantValues(context, [constant]).some((value) => isCallerControlled(access, handler, value)),
    });
    const replaced = new Map([...guard.replaced, ...(expansion?.replaced ?? [])]);
    const result = await read(replaced.size > 0 ? statement({ table: site.table, inputs, replaced }).text : query.sql);
    const rows = result.rows as JsonObject[];
    expansion?.showRows(rows);
    const fields = result.fields.filter(({ name }) => !hasRelations || query.rowsAsArray || !isAdded(analysis, name));
    guardRows({ context, scope, guard, layout: query, getSourceWords: handler.getSourceWords }, { rows, fields });
    // A `*` leaves cost out for a caller who may not have it.
    const lacking = access.seesCost ? [] : analysis.result.columns.filter(({ value }) => isCost(value));
    for (const { name = '' } of lacking) forbidOnRead(access, rows, name);
    return result;
  };

  return {
    middle,
    on(db, relation, period) {
      const name = fullNameOf(String(relation));
      checkRelation(scope, name);
      return db.from(db.raw(`{{${period ? `${name}.${periods.push(period) - 1}` : name}}}`));
    },
  };
}

/** The period that a call's own inputs name. */
export const periodIn = (inputs: JsonObject, site: Site): SalesPeriod => checkArguments('from', inputs, site);
