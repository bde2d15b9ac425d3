import type { FieldPacket } from 'mysql2';
import { didYouMean, errorAt, type Diagnostic } from '../diagnostics/diagnostic.js';
import { messageOf, UnavailableError } from '../errors.js';
import { createAccess } from '../model/access.js';
import { withFields } from '../model/fields.js';
import type { Model, ModelScope } from '../model/model.js';
import { expandRelations, isAdded } from '../query/expand.js';
import { createScope } from '../woocommerce/settings.js';
import type { Database } from '../wordpress/database.js';
import type { Site } from '../wordpress/site.js';
import type { Manifest } from './manifest.js';

export interface Connected {
  readonly database: Database;
  readonly site: Site;
}

/** For the operator's own commands, which see all. */
export const operatorScope = ({ database, site }: Connected, model: Model): ModelScope =>
  createScope({ site, model, rows: database.control, access: createAccess(true, true), secret: '', maxBytes: 0 });

/** Prepares a statement on the real database, without running it, and describes its columns. */
export async function describeResult(
  connected: Connected,
  { analysis, statement }: NonNullable<Manifest['query']>,
  model: Model,
  wants: (name: string) => boolean,
): Promise<FieldPacket[]> {
  const { database, site } = connected;
  const scope = operatorScope(connected, model);
  const { replaced } = await expandRelations(analysis, scope, { inputs: {}, periodOf: () => ({}), wants });
  const described = await database.columnsOf(statement({ table: site.table, inputs: {}, replaced }).text);
  return described.filter(({ name }) => !isAdded(analysis, name));
}

/** Compares the columns of the manifest's statement with its schema. */
export async function checkOnDatabase(manifest: Manifest, model: Model, connected: Connected): Promise<Diagnostic[]> {
  const { query, locate, sql } = manifest;
  if (!query || sql === undefined) return [];
  const row = manifest.output.shape.property('rows')?.item(0);
  let columns: string[];
  try {
    const described = await describeResult(connected, query, withFields(model, manifest.fields), (name) =>
      Boolean(row?.property(name)),
    );
    columns = described.map(({ name }) => name);
  } catch (error) {
    if (error instanceof UnavailableError) throw error;
    const quoted = /'(?:\w+\.)?(\w+)/.exec(messageOf(error).replace(/^.*? near /s, ''))?.[1] ?? '';
    const offset = sql.indexOf(quoted.replace(connected.site.prefix, ''));
    return [
      errorAt(
        locate(['sql'], Math.max(offset, 0)),
        'sql-database',
        `The database refuses this statement: ${messageOf(error)}.`,
        'Correct it, or name what it needs under "requires".',
      ),
    ];
  }

  if (!row) return [];
  const missing = row.keys
    .filter((key) => !columns.includes(key))
    .map((key) => {
      const position = locate(['output_schema', ...(row.property(key)?.schemas[0]?.path ?? [])]);
      return errorAt(
        position,
        'sql-columns',
        `The statement has no column "${key}".`,
        `Select it.${didYouMean(key, columns)}`,
      );
    });
  const dropped = columns
    .filter((column) => !row.property(column))
    .map((column) => {
      const position = locate(['sql'], Math.max(sql.indexOf(column), 0));
      return errorAt(
        position,
        'sql-columns',
        `The column "${column}" is not in the output schema, so it would be dropped.`,
        'Add it there, or do not select it.',
      );
    });
  return [...missing, ...dropped];
}
