// The checks of a declaration that need the site's database: whether the server takes it, and what its plain text holds.
import { errorAt, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { messageOf, UnavailableError } from '../../errors.js';
import { whyRelationIsOff, type Model } from '../../model/model.js';
import { columnOf, CURRENCY_COLUMN, selectFrom, type Relation } from '../../model/relation.js';
import { detectPiiKinds } from '../../model/privacy/content.js';
import type { Site } from '../../wordpress/site.js';
import { relationNameOf, significantTokens } from '../../wordpress/sql-tokens.js';
import { identifier, sql, type Sql } from '../../wordpress/sql.js';
import { operatorScope, type Connected } from '../check-database.js';
import { whyUnmet } from '../requires.js';
import { SOURCE_KEYS, type Declaration } from './declaration.js';
import { isText } from './lineage.js';

const SAMPLE_ROWS = 500;
const SAMPLE_CHARACTERS = 2000;

const selectOf = (connected: Connected, model: Model, relation: Relation, columns: readonly string[]): Promise<Sql> =>
  selectFrom(operatorScope(connected, model), relation, { columns, lookups: [], period: () => ({}) });

/** A warning for each column that says `personal: false`, and whose first values seem to be personal. It names none of them. */
export async function samplePlainColumns(
  { name, keys, document }: Declaration,
  model: Model,
  connected: Connected,
): Promise<Diagnostic[]> {
  const relation = model.relations.get(name) as Relation;
  const warnings: Diagnostic[] = [];
  for (const [column, own] of Object.entries(keys.columns ?? {})) {
    const type = columnOf(relation, column)?.type;
    if (own?.personal !== false || !type || !isText(type) || whyRelationIsOff(connected.site, relation, [column]))
      continue;
    const [select, value] = [await selectOf(connected, model, relation, [column]), identifier(column)];
    const found = await connected.database.control<{ text: string }>(
      sql`SELECT LEFT(${value}, ${SAMPLE_CHARACTERS}) AS text FROM (${select}) sampled WHERE ${value} IS NOT NULL LIMIT ${SAMPLE_ROWS}`,
    );
    const signs = detectPiiKinds(found.map(({ text }) => String(text)));
    if (signs.length === 0) continue;
    warnings.push({
      ...document.locate(['columns', column, 'personal']),
      severity: 'warning',
      rule: 'personal-sample',
      message: `${name}.${column} says "personal: false", and some of its values look like ${signs.join(' and ')}.`,
      fix: 'Remove "personal: false", unless anyone may see them.',
    });
  }
  return warnings;
}

/** Why the declaration is not meant for this site: its own `requires`, or those of a relation that it is made from. */
export function whyNotForSite({ name, keys, isExtension }: Declaration, model: Model, site: Site): string | undefined {
  const named = significantTokens(keys.sql ?? '')
    .filter(({ kind }) => kind === 'relation')
    .map(relationNameOf);
  const relations = [...named, ...(isExtension ? [name] : []), ...(keys.from === undefined ? [] : [keys.from])];
  return whyUnmet(keys.requires, site, model) ?? whyUnmet({ relations }, site, model);
}

export async function checkDeclarationOnDatabase(
  declaration: Declaration,
  model: Model,
  connected: Connected,
): Promise<Diagnostic[]> {
  const { name, keys, document } = declaration;
  const relation = model.relations.get(name) as Relation;

  async function refusalOf(columns: readonly string[], path: readonly string[]): Promise<Diagnostic[]> {
    const failed = (message: string): Diagnostic[] => [
      errorAt(document.locate(path), 'sql-database', message, 'Correct it, or name what it needs under "requires".'),
    ];
    const reason = whyRelationIsOff(connected.site, relation, columns);
    if (reason) return failed(reason);
    try {
      await connected.database.columnsOf((await selectOf(connected, model, relation, columns)).text);
      return [];
    } catch (error) {
      if (error instanceof UnavailableError) throw error;
      return failed(`The database refuses this: ${messageOf(error)}.`);
    }
  }

  const errors = await refusalOf([CURRENCY_COLUMN], [SOURCE_KEYS.find((key) => key in keys) ?? 'extend']);
  for (const column of errors.length > 0 ? [] : Object.keys(keys.columns ?? {}))
    errors.push(...(await refusalOf([column], ['columns', column])));
  return errors.length > 0 ? errors : samplePlainColumns(declaration, model, connected);
}
