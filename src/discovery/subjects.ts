// A survey goes in. Out comes what no relation covers yet, each with its number of rows.
import { sql } from '../wordpress/sql.js';
import { readSiteTables, type SiteTable } from '../wordpress/tables.js';
import { INTERNAL_POST_TYPES, INTERNAL_TABLES } from './covered.js';
import { extensibleOwners, readMeta, type Meta } from './owners.js';
import type { Survey } from './survey.js';

export interface Subject {
  readonly name: string;
  readonly rows: number;
}

/** The fields that one of our relations lacks. */
export interface Extension extends Meta {
  readonly relation: string;
}

export interface Subjects {
  readonly postTypes: readonly Subject[];
  readonly tables: readonly SiteTable[];
  readonly extensions: readonly Extension[];
}

export async function findSubjects(survey: Survey): Promise<Subjects> {
  const { scope, covered } = survey;
  const postTypes = await scope.rows<{ name: string; n: number }>(sql`
    SELECT post_type AS name, COUNT(*) AS n FROM ${scope.table('posts')}
    WHERE post_status NOT IN ('trash', 'auto-draft') AND post_type <> '' GROUP BY post_type ORDER BY post_type`);
  const extensions: Extension[] = [];
  for (const [relation, owner] of extensibleOwners(scope)) {
    const [meta, known] = [await readMeta(survey, owner), covered.keysOf(relation)];
    const fields = meta.fields.filter(({ key }) => !known.includes(key.toLowerCase()));
    if (fields.length > 0) extensions.push({ ...meta, relation, fields });
  }
  return {
    postTypes: postTypes
      .filter(({ name }) => !INTERNAL_POST_TYPES.test(name) && !covered.postTypes.has(name))
      .map(({ name, n }) => ({ name, rows: n })),
    tables: (await readSiteTables(scope.rows, scope.site)).filter(
      ({ name }) => !INTERNAL_TABLES.test(name) && !covered.tables.has(name.toLowerCase()),
    ),
    extensions,
  };
}

/** Past this many rows, a table has the server's estimate. */
export const COUNTED_ROWS = 100_000;

export async function countRows({ scope }: Survey, { name, rows: estimate }: SiteTable): Promise<number> {
  const [found] = await scope.rows<{ n: number }>(
    sql`SELECT COUNT(*) AS n FROM (SELECT 1 FROM ${scope.table(name)} LIMIT ${COUNTED_ROWS}) counted`,
  );
  return found && found.n < COUNTED_ROWS ? found.n : Math.max(estimate, COUNTED_ROWS);
}
