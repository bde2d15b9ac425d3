// What the copy gains, so that it can be asked at once: two users, the switches that let them in, and what its
// backup tool took out.
import type { Connection, RowDataPacket } from 'mysql2/promise';
import type { Credentials } from '../auth/passwords.js';
import { newPassword } from '../demo/demo.js';
import type { Staff } from '../demo/write-site.js';
import { serialize } from '../wordpress/php-serialized.js';
import { fastHash } from '../wordpress/password-hash.js';
import { AI_ACCESS_OPTION } from '../wordpress/site.js';
import { COST_CAPABILITY, PII_CAPABILITY } from '../wordpress/users.js';
import type { DumpedSite } from './choose.js';
import type { WpressPackage } from './wpress.js';

/** Orders keep the id of a deleted account, and must not become ours. */
const ID_GAP = 1_000_000;
const IN_USE = 'using_application_passwords';

export async function tablesOf(root: Connection): Promise<string[]> {
  const [found] = await root.query<RowDataPacket[]>("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'");
  return found.map((row) => String(Object.values(row)[0]));
}

async function setOption(root: Connection, prefix: string, name: string, value: string): Promise<void> {
  await root.query('DELETE FROM ?? WHERE option_name = ?', [`${prefix}options`, name]);
  await root.query('INSERT INTO ?? SET ?', [`${prefix}options`, { option_name: name, option_value: value }]);
}

/** All-in-One WP Migration moves the active plugins and theme from the dump to its `package.json`. It gives notices. */
export async function restorePlugins(
  root: Connection,
  { prefix }: DumpedSite,
  tables: readonly string[],
  { plugins, template, stylesheet }: WpressPackage,
): Promise<string[]> {
  const hasShop = tables.includes(`${prefix}woocommerce_order_items`);
  await setOption(
    root,
    prefix,
    'active_plugins',
    serialize(plugins ?? (hasShop ? ['woocommerce/woocommerce.php'] : [])),
  );
  if (template) await setOption(root, prefix, 'template', template);
  if (stylesheet) await setOption(root, prefix, 'stylesheet', stylesheet);
  if (plugins) return [];
  const taken = hasShop
    ? 'WooCommerce is taken as active, since its tables are there, and no other'
    : 'None is taken as active';
  return [
    `This dump does not say which plugins are active. ${taken}, so figures that a plugin changes may differ. Name the whole .wpress file to have them all.`,
  ];
}

export async function prepareCopy(root: Connection, site: DumpedSite, tables: readonly string[]): Promise<Staff> {
  const { basePrefix: base, prefix, blogId } = site;
  for (const name of [AI_ACCESS_OPTION, IN_USE]) await setOption(root, prefix, name, '1');
  if (tables.includes(`${base}sitemeta`) && tables.includes(`${base}blogs`)) {
    const meta = `${base}sitemeta`;
    await root.query('DELETE FROM ?? WHERE meta_key = ?', [meta, IN_USE]);
    await root.query("INSERT INTO ?? (site_id, meta_key, meta_value) SELECT DISTINCT site_id, ?, '1' FROM ??", [
      meta,
      IN_USE,
      meta,
    ]);
    await root.query('UPDATE ?? SET archived = 0, deleted = 0, spam = 0 WHERE blog_id = ?', [`${base}blogs`, blogId]);
  }
  const staff = { masked: await addUser(root, site, false), unmasked: await addUser(root, site, true) };
  await root.query('ANALYZE TABLE ??', [tables]);
  return staff;
}

async function addUser(root: Connection, { basePrefix, prefix }: DumpedSite, seesAll: boolean): Promise<Credentials> {
  const [users, wanted] = [`${basePrefix}users`, seesAll ? 'backup-unmasked' : 'backup-masked'];
  const [[known]] = await root.query<RowDataPacket[]>(
    'SELECT COALESCE(MAX(ID), 0) AS id, MAX(user_login = ?) AS taken FROM ??',
    [wanted, users],
  );
  const id = Number(known?.id) + ID_GAP;
  const [login, password] = [known?.taken ? `${wanted}-${id}` : wanted, newPassword()];
  await root.query('INSERT INTO ?? SET ?', [
    users,
    { ID: id, user_login: login, user_nicename: login, user_pass: '*' },
  ]);
  // A user's own entry wins, so the masked one stays so even where the role holds these.
  const grants = { administrator: true, manage_options: true, [PII_CAPABILITY]: seesAll, [COST_CAPABILITY]: seesAll };
  await root.query('INSERT INTO ?? (user_id, meta_key, meta_value) VALUES ?', [
    `${basePrefix}usermeta`,
    [
      [id, `${prefix}capabilities`, serialize(grants)],
      [id, '_application_passwords', serialize([{ name: 'Backup', password: await fastHash(password) }])],
    ],
  ]);
  return { login, password };
}
