import { once } from 'node:events';
import { posix } from 'node:path';
import mysql, { type Connection } from 'mysql2/promise';
import { readInfo } from '../answers/info.js';
import type { Config } from '../config/config.js';
import type { DatabaseConfig } from '../config/database.js';
import { DATABASE, readerConfig, withPrivateServer, type Demo, type PrivatePlace } from '../demo/demo.js';
import { fullDisk } from '../demo/mariadb.js';
import { messageOf } from '../errors.js';
import { createAccess } from '../model/access.js';
import { EMPTY_MODEL } from '../model/model.js';
import { createScope, SHOP_OPTIONS } from '../woocommerce/settings.js';
import { openDatabase } from '../wordpress/database.js';
import { readSite } from '../wordpress/site.js';
import { sql, type Rows, type Sql } from '../wordpress/sql.js';
import { chooseSite, noticesOnFiles, type Choice, type DumpedSite } from './choose.js';
import { garbledText } from './garbled.js';
import { load } from './load.js';
import type { Backup } from './members.js';
import { prepareCopy, restorePlugins, tablesOf } from './prepare.js';
import { survey, type Survey } from './survey.js';
import { PLACEHOLDER } from './wpress.js';

/** The first reading takes about this much of the whole time. */
const SURVEY_SHARE = 0.15;
const SERVER_OPTIONS = [
  '--skip-networking',
  '--local-infile=0',
  '--secure-file-priv=/dev/null',
  '--default-time-zone=+00:00',
  '--max-allowed-packet=1G',
  '--innodb-strict-mode=0',
  '--innodb-buffer-pool-size=512M',
  '--innodb-doublewrite=0',
  '--innodb-autoextend-increment=8',
];

export interface DumpPlan extends Backup, Choice {
  readonly port?: number;
  readonly asOf?: string;
  /** Is told what the operator should know of the copy. */
  readonly onLoaded: (notices: readonly string[]) => void;
}

/** A backup on a private server. Nothing of it is left when `work` ends. */
export async function withDump<T>(plan: DumpPlan, work: (copy: Demo) => Promise<T>): Promise<T> {
  const { path, signal, onProgress } = plan;
  const found = await survey({ path, signal, onProgress: (share) => onProgress(share * SURVEY_SHARE) });
  const site = chooseSite(path, found.files, plan);
  const interrupted = async (): Promise<never> => {
    if (!signal.aborted) await once(signal, 'abort');
    throw signal.reason;
  };
  return withPrivateServer([...SERVER_OPTIONS, redoLogFor(site)], async (place) => {
    const copied = copy(plan, found, site, place).catch((error: unknown) => {
      throw signal.aborted ? error : (fullDisk(place.folder, messageOf(error)) ?? error);
    });
    // A statement that builds an index can run for minutes, and Ctrl-C does not wait for it.
    return work(await Promise.race([copied, interrupted()]));
  });
}

/** A large redo log speeds up a large load, but it takes its whole size on disk at once. */
function redoLogFor({ files }: DumpedSite): string {
  const megabytes = files.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20;
  return `--innodb-log-file-size=${Math.min(256, Math.max(32, Math.round(megabytes / 2)))}M`;
}

async function copy(
  plan: DumpPlan,
  { files, packages }: Survey,
  dumped: DumpedSite,
  place: PrivatePlace,
): Promise<Demo> {
  const root = await mysql.createConnection({
    socketPath: place.socket,
    user: 'root',
    dateStrings: true,
    flags: ['-LOCAL_FILES'],
  });
  const isWpress = dumped.prefix.startsWith(PLACEHOLDER);
  const wpress = packages.get(posix.parse(dumped.files[0]?.name ?? '').dir) ?? {};
  const realPrefix = wpress.prefix ?? 'wp_';
  const real = (prefix: string): string => prefix.replace(PLACEHOLDER, realPrefix);
  const site = { ...dumped, basePrefix: real(dumped.basePrefix), prefix: real(dumped.prefix) };
  try {
    await root.query('CREATE DATABASE ?? CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_520_ci', [DATABASE]);
    const onProgress = (share: number): void => plan.onProgress(SURVEY_SHARE + share * (1 - SURVEY_SHARE));
    const target = { ...place, root, database: DATABASE, realPrefix: isWpress ? realPrefix : undefined };
    const notices = [...noticesOnFiles(files, site), ...(await load({ ...plan, onProgress }, site, target))];
    await root.query('USE ??', [DATABASE]);
    await root.query("SET NAMES utf8mb4 COLLATE utf8mb4_unicode_520_ci, sql_mode = ''");
    const tables = await tablesOf(root);
    if (isWpress) notices.push(...(await restorePlugins(root, site, tables, wpress)));
    notices.push(...(await garbledText(root, site, tables)));
    const staff = await prepareCopy(root, site, tables);
    const config = await readerConfig(place, plan.port, { table_prefix: site.basePrefix, blog_id: site.blogId });
    const { config: dated, today } = await withToday(config, root, plan.asOf);
    plan.onLoaded([...notices, `Loaded the site with the prefix ${site.prefix}. ${noticeOn(site, today)}`]);
    return { ...staff, config: dated };
  } finally {
    root.destroy();
  }
}

/** The day that a copy takes for today, and what it is the day of, unless it was given. */
interface Today {
  readonly day?: string;
  readonly of?: 'order' | 'content';
}

function noticeOn({ hasOrders }: DumpedSite, { day, of }: Today): string {
  const lacksOrders =
    hasOrders &&
    of === 'content' &&
    'It has lines of orders, but WooCommerce is not active or the orders themselves are missing.';
  return [lacksOrders, day && `"Today" is ${day}${of ? `, the day of its newest ${of}` : ''}.`]
    .filter(Boolean)
    .join(' ');
}

async function withToday(config: Config, root: Connection, given?: string): Promise<{ config: Config; today: Today }> {
  const [shop] = config.shops;
  if (!shop) throw new Error('A config without "shops" has one shop.');
  const reader = await shop.source.resolve();
  const today = given === undefined ? await findToday(reader, root) : { day: given };
  const source = { resolve: async () => ({ ...reader, asOf: today.day }) };
  return { today, config: { ...config, shops: [{ ...shop, source }] } };
}

/** The orders are read on our own connection, which has no time limit. */
async function findToday(reader: DatabaseConfig, root: Connection): Promise<Today> {
  const database = openDatabase(reader);
  const site = await readSite(database, { options: SHOP_OPTIONS, tables: () => [] }).finally(() => database.close());
  const rows: Rows = async <Row>({ text }: Sql) => (await root.query(text))[0] as Row[];
  const scope = createScope({
    site,
    rows,
    access: createAccess(false, false),
    model: EMPTY_MODEL,
    secret: '',
    maxBytes: 0,
  });
  const lastOrderAt = site.hasTable('woocommerce_order_items') && (await readInfo(scope))?.last_order_at;
  if (lastOrderAt) return { day: lastOrderAt.slice(0, 10), of: 'order' };
  // A scheduled post carries the date that it is due, and an import can leave any date.
  const [newest] = await rows<{ at: string | null }>(sql`
    SELECT MAX(post_modified) AS at FROM ${scope.table('posts')}
    WHERE post_status <> 'future' AND post_modified BETWEEN '1971-01-01' AND UTC_TIMESTAMP() + INTERVAL 1 DAY`);
  return { day: newest?.at?.slice(0, 10), of: 'content' };
}
