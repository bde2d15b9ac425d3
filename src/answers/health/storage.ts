// What takes up the database, and what could be cleared out of it.
import { escapeLike, anyOf, sql } from '../../wordpress/sql.js';
import { readSiteTables } from '../../wordpress/tables.js';
import { sumsByName, type Checkup } from './checkup.js';

export interface Storage {
  tables: { name: string; megabytes: number }[];
  autoload_bytes: number;
  largest_options: { name: string; bytes: number }[];
  expired_transients: number;
  revisions: number;
  spam_comments: number;
}

const LARGEST = 10;
/** How many of the largest options are grouped. */
const MAX_READ = 5000;

const TIMEOUTS = ['_transient_timeout_', '_site_transient_timeout_'];

export async function readStorage({ scope, now }: Checkup): Promise<Storage> {
  const { site, table } = scope;
  const isTimeout = anyOf(TIMEOUTS.map((start) => sql`option_name LIKE ${`${escapeLike(start)}%`}`));
  const [tables, options, [counts]] = await Promise.all([
    readSiteTables(scope.rows, site),
    scope.rows<{ name: string; bytes: number; total: string }>(sql`
      SELECT option_name AS name, LENGTH(option_value) AS bytes, SUM(LENGTH(option_value)) OVER () AS total
      FROM ${table('options')} WHERE autoload IN ('yes', 'on', 'auto', 'auto-on') ORDER BY bytes DESC LIMIT ${MAX_READ}`),
    scope.rows<Record<'expired' | 'revisions' | 'spam', number>>(sql`
      SELECT (SELECT COUNT(*) FROM ${table('options')} WHERE ${isTimeout} AND option_value + 0 < ${now}) AS expired,
        (SELECT COUNT(*) FROM ${table('posts')} WHERE post_type = 'revision') AS revisions,
        (SELECT COUNT(*) FROM ${table('comments')} WHERE comment_approved = 'spam') AS spam`),
  ]);
  return {
    tables: tables
      .toSorted((a, b) => b.bytes - a.bytes)
      .slice(0, LARGEST)
      .map(({ name, bytes }) => ({ name: site.prefix + name, megabytes: Number((bytes / 2 ** 20).toFixed(2)) })),
    autoload_bytes: Number(options[0]?.total ?? 0),
    largest_options: sumsByName(options.map(({ name, bytes }) => [name, Number(bytes)]))
      .slice(0, LARGEST)
      .map(([name, bytes]) => ({ name, bytes })),
    expired_transients: Number(counts?.expired),
    revisions: Number(counts?.revisions),
    spam_comments: Number(counts?.spam),
  };
}
