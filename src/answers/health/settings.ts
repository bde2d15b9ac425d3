// The few settings of WordPress that harm a site when they are wrong.
import { grantsKey, isUserOfSite } from '../../model/sources/users.js';
import { isTruthy, textOf } from '../../wordpress/php-serialized.js';
import { sql } from '../../wordpress/sql.js';
import type { Checkup } from './checkup.js';

export interface Settings {
  hidden_from_search: boolean;
  open_registration: boolean;
  default_role: string | null;
  administrators: number;
}

export async function readSettings({ scope, options: readOptions, explain }: Checkup): Promise<Settings> {
  const { site, table } = scope;
  const [options, [administrators]] = await Promise.all([
    readOptions(),
    scope.rows<{ n: number }>(sql`
      SELECT COUNT(*) AS n FROM ${table('users')} u WHERE ${isUserOfSite(scope)} AND u.ID IN (
        SELECT user_id FROM ${table('usermeta')} WHERE meta_key = ${grantsKey(scope)} AND LOCATE('"administrator"', meta_value))`),
  ]);
  if (site.network)
    explain(`The network's super admins, who number ${site.network.superAdmins.length}, can also run this site.`);
  return {
    hidden_from_search: options.has('blog_public') && !isTruthy(options.get('blog_public')),
    open_registration: site.network
      ? ['user', 'all'].includes(textOf(options.get('registration')))
      : isTruthy(options.get('users_can_register')),
    default_role: textOf(options.get('default_role')) || explain('No default role is stored.'),
    administrators: Number(administrators?.n),
  };
}
