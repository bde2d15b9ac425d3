// The screens of the raw tables that a declaration reads. They hold whatever its columns claim.
import { revealsByKey } from '../../model/access.js';
import type { Scope } from '../../model/scope.js';
import { unlessProtected } from '../../model/sources/post-type.js';
import type { Analysis, Origin, Table } from '../../query/analysis.js';
import { storedNameOf } from '../../query/missing.js';
import { getTableName } from '../../query/raw-classes.js';
import { findKeyColumn, isCalled, keyedColumnsOf } from '../../query/raw.js';
import { buildScreen, getStoredColumn, screenColumn, type ScreenedRow } from '../../query/screen.js';
import type { Token } from '../../wordpress/sql-tokens.js';
import type { Sql } from '../../wordpress/sql.js';

export const POST_TEXTS = ['post_content', 'post_excerpt', 'post_content_filtered'];

const POST_COLUMNS = [
  'ID post_author post_date post_date_gmt post_content post_title post_excerpt post_status comment_status ping_status',
  'post_password post_name to_ping pinged post_modified post_modified_gmt post_content_filtered post_parent guid menu_order',
  'post_type post_mime_type comment_count',
].flatMap((line) => line.split(' '));

export function screenDeclaredColumn(row: ScreenedRow, name: string): Sql {
  const { scope, table, columns, getColumn } = row;
  if (table.endsWith('posts') && POST_TEXTS.includes(name))
    return unlessProtected(getColumn('post_password'), getColumn(name));
  const seesPii = findKeyColumn(name, columns) !== undefined && revealsByKey(scope.access, table);
  return screenColumn(row, name, {
    threshold: seesPii ? 'secret' : 'pii',
    costThreshold: 'known',
    hidesSecretArrays: true,
  });
}

const isPosts = (table: Table): boolean => isCalled(table, (name) => name === 'posts');

export const isPostText = ({ table, column }: Origin): boolean =>
  !table.relation && POST_TEXTS.includes(column) && isPosts(table);

export const isUsersKey = ({ table, column }: Origin): boolean =>
  !table.relation && column === 'meta_key' && isCalled(table, (name) => name === 'usermeta');

/** The replacements for a table's tokens. `screenedColumns` are screened, and in any case the secret rows are left out. */
export function screenTable(
  scope: Scope,
  analysis: Analysis,
  table: Table,
  screenedColumns: readonly string[],
): [Token, string][] {
  const columns = scope.site.columns.get(storedNameOf(table, scope.site.table) ?? '');
  const row = { scope, table: getTableName(scope, table), columns, getColumn: getStoredColumn };
  const names = columns?.size ? [...columns.values()].map(({ name }) => name) : (keyedColumnsOf(table) ?? POST_COLUMNS);
  const values = names.map((name) => {
    const isScreened = screenedColumns.includes(name.toLowerCase());
    return [name, isScreened ? screenDeclaredColumn(row, name.toLowerCase()) : getStoredColumn(name)] as const;
  });
  return buildScreen(row, analysis, table, values);
}
