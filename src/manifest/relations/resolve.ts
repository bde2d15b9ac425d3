// Declarations and the model before them go in. Out comes each relation that they declare or extend, without its links.
import { nearest } from '../../diagnostics/diagnostic.js';
import { extended, openLayer, type LayerValue } from '../../model/layer.js';
import { fullNameOf, type Model } from '../../model/model.js';
import { columnOf, type Open, type Relation } from '../../model/relation.js';
import { analyseStatement } from '../../query/analyse.js';
import type { Analysis } from '../../query/analysis.js';
import { spelt } from '../../query/frame.js';
import { rawTablesIn } from '../../query/missing.js';
import type { Site } from '../../wordpress/site.js';
import { relationNameOf, significantTokens, type Token } from '../../wordpress/sql-tokens.js';
import { sql } from '../../wordpress/sql.js';
import { whyUnmet } from '../requires.js';
import type { Surroundings } from './author-sql.js';
import { checkSize, readColumn, type DeclaredColumn } from './column.js';
import { refuse, SOURCE_KEYS, type Declaration } from './declaration.js';
import { readExpression, type Named, type Names } from './expression.js';
import { firstReason, lineageOfColumn } from './lineage.js';
import { postTypeSource, relationSource, statementSource, tableSource, type Source } from './source.js';
import { Blocked, type Steps } from './steps.js';

/** Which columns are needed. Taking only those lets two relations have columns that read each other. */
type ColumnFilter = (column: string) => boolean;

export interface Resolver {
  /** Undefined if there is none of that name. */
  relation(name: string, isNeeded?: ColumnFilter): Promise<Relation | undefined>;
  /** Works out every part of it, so that each of its errors is found. */
  partsOf(declaration: Declaration): (() => Promise<unknown>)[];
  /** For a name that `declaration` gives under `path`. */
  need(name: string, path: readonly string[], isNeeded?: ColumnFilter): Promise<Relation>;
  tables(this: void, table: Site['table']): string[];
}

const ALL: ColumnFilter = () => true;
const NONE: ColumnFilter = () => false;

/** A chain of relations grows by this much at each link. */
const CHAIN_GROWTH = 1.5;

export function createResolver(
  base: Model,
  declarations: readonly Declaration[],
  steps: Steps,
  model: () => Model,
): Resolver {
  const declared = new Map(declarations.filter(({ isExtension }) => !isExtension).map((one) => [one.name, one]));
  const extensionsOf = (name: string): Declaration[] =>
    declarations.filter((one) => one.isExtension && one.name === name);
  const columnsIn = ({ keys }: Declaration): string[] => Object.keys(keys.columns ?? {});
  const sizes = new Map<string, number>();
  const analyses: Analysis[] = [];

  async function need(name: string, path: readonly string[], isNeeded = ALL, find = relation): Promise<Relation> {
    const found = await find(name, isNeeded);
    if (found) return found;
    const guess = nearest(
      name,
      [...base.relations.keys(), ...declared.keys()].filter((other) => other !== name),
    );
    return refuse(
      path,
      'unknown-relation',
      `There is no relation ${name}.`,
      `Did you mean ${guess}? "flavor-mcp relations" lists them.`,
    );
  }

  const aroundOf = (declaration: Declaration, ownColumn?: string): Surroundings => ({
    declaration,
    model,
    fields: base.fields,
    async read(tokens: readonly Token[]) {
      const words = new Set(tokens.map((token) => spelt(token).toLowerCase()));
      const hasStar = tokens.some(
        ({ text }, at) => text === '*' && /^(SELECT|DISTINCT|,|\.)$/i.test(tokens[at - 1]?.text ?? ''),
      );
      const mentions = tokens.filter(({ kind }) => kind === 'relation').map(relationNameOf);
      const relations = new Map(base.relations);
      for (const name of new Set(mentions)) {
        const isOwn = (column: string): boolean => name === declaration.name && column === ownColumn;
        const found = await relation(name, (column) => (hasStar || words.has(column)) && !isOwn(column));
        if (found) relations.set(name, found);
      }
      const known = { ...base, relations };
      const analysis = await analyseStatement(tokens, known);
      analyses.push(analysis);
      return { analysis, known, size: mentions.reduce((sum, name) => sum + (sizes.get(name) ?? 0), 0) };
    },
  });

  /** A relation's source is the same whichever columns are needed, unless it is another relation. */
  async function sourceOf(declaration: Declaration, isNeeded: ColumnFilter): Promise<Source> {
    const { name, keys, isExtension } = declaration;
    const path = [isExtension ? 'extend' : (SOURCE_KEYS.find((key) => key in keys) ?? '')];
    const parent = isExtension ? name : keys.from && fullNameOf(keys.from);
    const fromParent = async (columns: ColumnFilter): Promise<Source> => {
      const open: Open = (scope, request) => (model().relations.get(parent ?? '') as Relation).open(scope, request);
      const found = await need(parent ?? '', path, columns, isExtension ? unextended : relation);
      return relationSource(found, sizes.get(found.name) ?? 0, open);
    };
    const source = await steps.run(
      { declaration, name: isExtension ? `${name} in ${declarations.indexOf(declaration)}` : name, path },
      async () => {
        if (parent) return fromParent(NONE);
        if (keys.table !== undefined) return tableSource(aroundOf(declaration), keys.table);
        return keys.sql === undefined
          ? postTypeSource(keys.post_type ?? '')
          : statementSource(aroundOf(declaration), keys.sql);
      },
    );
    return parent && isNeeded !== NONE ? fromParent(isNeeded) : source;
  }

  /** A name is another column of the same layer, or else the source's. */
  function namesFor(declaration: Declaration, source: Source, ownColumn?: string): Names {
    const layer = declaration.isExtension ? extensionsOf(declaration.name) : [declaration];
    return {
      known: () =>
        [...new Set([...layer.flatMap(columnsIn), ...source.names])].filter(
          (name) => name !== ownColumn || source.names.includes(name),
        ),
      async find(name, place): Promise<Named | undefined> {
        const holder = name === ownColumn ? undefined : layer.find((one) => columnsIn(one).includes(name));
        if (holder)
          return { lineage: lineageOfColumn(name, await column(holder, name)), value: (row) => row.column(name) };
        const lineage = (await sourceOf(declaration, (other) => other === name)).lineageOf(name, place);
        const parent = declaration.isExtension ? declaration.name : fullNameOf(declaration.keys.from ?? '');
        if (!lineage && base.broken.has(`${parent} ${name}`)) throw new Blocked(`${parent} ${name}`);
        return lineage && { lineage, value: (row) => row.source(name), sourceColumn: name };
      },
    };
  }

  const column = (declaration: Declaration, name: string): Promise<DeclaredColumn> =>
    steps.run({ declaration, name: `${declaration.name}.${name}`, path: ['columns', name] }, async () => {
      const source = await sourceOf(declaration, NONE);
      const names = namesFor(declaration, source, name);
      return readColumn(
        aroundOf(declaration, name),
        { names, meta: source.meta },
        name,
        declaration.keys.columns?.[name] ?? null,
      );
    });

  const expression = (declaration: Declaration, key: 'where' | 'currency'): Promise<Named | undefined> =>
    steps.run({ declaration, name: `the ${key} of ${declaration.name}`, path: [key] }, async () => {
      const source = await sourceOf(declaration, NONE);
      const text = declaration.keys[key] ?? (key === 'currency' ? impliedCurrency(declaration, source) : undefined);
      if (text === undefined) return undefined;
      const names = namesFor(declaration, source);
      const place = { path: [key], guardsCost: key === 'where' };
      const named = await readExpression(
        aroundOf(declaration),
        names,
        place,
        /^[A-Z]{3}$/.test(text) ? `'${text}'` : text,
      );
      checkSize(place, named.lineage.size);
      const { personal, isCost, column: bare } = named.lineage;
      if (
        key === 'currency' &&
        (isCost || (personal !== undefined && !(bare as DeclaredColumn | undefined)?.isPresumedPersonal))
      )
        refuse(
          [key],
          'personal-column',
          'Every caller sees the currency, and this is not plain.',
          'Make it from plain columns.',
        );
      return named;
    });

  async function columnsOf(declaration: Declaration, isNeeded: ColumnFilter): Promise<Record<string, DeclaredColumn>> {
    const columns: Record<string, DeclaredColumn> = {};
    for (const name of columnsIn(declaration).filter(isNeeded)) columns[name] = await column(declaration, name);
    return columns;
  }

  const whyUnmetBy =
    ({ keys }: Declaration) =>
    (site: Site): string | undefined =>
      whyUnmet(keys.requires, site, model());

  async function unextended(name: string, isNeeded: ColumnFilter = ALL): Promise<Relation | undefined> {
    const declaration = declared.get(name);
    if (!declaration && base.broken.has(name)) throw new Blocked(name);
    if (!declaration) return base.relations.get(name);
    const { keys } = declaration;
    const source = await sourceOf(declaration, isNeeded);
    const [where, currency] = [await expression(declaration, 'where'), await expression(declaration, 'currency')];
    const own = await columnsOf(declaration, isNeeded);
    const size = CHAIN_GROWTH * source.size + (where?.lineage.size ?? 0);
    await steps.run({ declaration, name: `the size of ${name}`, path: [] }, () =>
      checkSize({ path: ['relation'] }, size),
    );
    sizes.set(name, size);

    // To the statements that read this relation, no column of it is later than another.
    const inherited = Object.entries(source.columns).map(([key, { isLater: _, ...info }]) => [key, info] as const);
    const columns = { ...Object.fromEntries(inherited), ...own };
    const key = keys.key ?? source.key ?? 'id';
    const tested = new Set(significantTokens(keys.where ?? '').map(spelt));
    const cautions = source.cautions?.filter(({ unless = [] }) => !unless.some((path) => tested.has(path))) ?? [];
    const parts = [where, currency].flatMap((part) => part?.lineage ?? []);
    return {
      name,
      description: keys.description?.trim() ?? '',
      columns,
      key: columnOf({ columns }, key) && !columns[key]?.class ? key : undefined,
      links: {},
      meta: source.meta,
      hasCurrency: currency !== undefined || source.hasCurrency,
      needsCost: source.needsCost || where?.lineage.isCost,
      periodColumns: source.periodColumns?.filter((one) => !Object.hasOwn(own, one)),
      cautions: [...cautions, ...(keys.caution ? [keys.caution] : [])],
      whyOff: firstReason(
        whyUnmetBy(declaration),
        source.whyOff,
        ...parts.flatMap(({ whyOff, whyMissing }) => [whyOff, whyMissing]),
        ...Object.values(own).map(({ whyMissing }) => whyMissing),
      ),
      open: openLayer(source.open, {
        columns: own,
        where: where?.value,
        currency: currency && currencyCode(currency.value),
      }),
    };
  }

  async function relation(name: string, isNeeded = ALL): Promise<Relation | undefined> {
    const core = await unextended(name, isNeeded);
    if (!core) return undefined;
    const added: Record<string, DeclaredColumn> = {};
    for (const extension of extensionsOf(name))
      for (const [key, own] of Object.entries(await columnsOf(extension, isNeeded)))
        added[key] = {
          ...own,
          isLater: core.hasFixedStar ? true : undefined,
          whyOff: firstReason(whyUnmetBy(extension), own.whyOff, own.whyMissing),
        };
    return extended(core, added);
  }

  return {
    relation,
    need,
    partsOf: (declaration) => [
      () => sourceOf(declaration, NONE),
      ...columnsIn(declaration).map((name) => () => column(declaration, name)),
      ...(declaration.isExtension
        ? []
        : (['where', 'currency'] as const).map((key) => () => expression(declaration, key))),
    ],
    tables: (table) => [
      ...declarations.flatMap(({ keys }) => (keys.table === undefined ? [] : table(keys.table))),
      ...analyses.flatMap((analysis) => rawTablesIn(analysis, table)),
    ],
  };
}

/** Amounts beside a column named `currency` are in that, and a sum of them must not pass for the shop's. */
function impliedCurrency({ keys: { columns = {} } }: Declaration, source: Source): string | undefined {
  const hasMoney = Object.values(columns).some((column) => column?.type === 'money');
  const hasColumn = Object.hasOwn(columns, 'currency') && columns.currency?.personal !== true;
  return hasMoney && hasColumn && !source.hasCurrency ? 'currency' : undefined;
}

/** Every caller sees it, so nothing but a currency's code gets through. */
const currencyCode =
  (value: LayerValue): LayerValue =>
  async (row) =>
    sql`UPPER(NULLIF(REGEXP_SUBSTR(${await value(row)}, '^[A-Za-z]{3}$'), ''))`;
