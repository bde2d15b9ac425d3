// The second reading. What keeps a statement inside the copy is the account that runs it, and not our reading of it.
import { randomBytes } from 'node:crypto';
import mysql, { type Connection } from 'mysql2/promise';
import type { PrivatePlace } from '../demo/demo.js';
import { fullDisk } from '../demo/mariadb.js';
import { codeOf, messageOf, SetupError } from '../errors.js';
import { watched } from './bytes.js';
import type { DumpedSite } from './choose.js';
import { membersOf, type Backup } from './members.js';
import { mendTable, mendView } from './mend.js';
import { stepsIn, type Step } from './steps.js';
import { ANY_PLACEHOLDER } from './wpress.js';

const PRIVILEGES = 'CREATE, DROP, ALTER, INDEX, REFERENCES, INSERT, UPDATE, DELETE, SELECT, CREATE VIEW';
const SESSION =
  "SET character_set_connection = utf8mb4, sql_mode = 'NO_AUTO_VALUE_ON_ZERO', foreign_key_checks = 0, autocommit = 0";
/** Dumps with a statement for each row would otherwise wait for as many commits. */
const COMMIT_BYTES = 8 * 1024 * 1024;

/** WordPress's and WooCommerce's own tables. Without one of these, answers would be wrong and look right. */
const NETWORK_TABLES = 'users usermeta blogs blogmeta site sitemeta'.split(' ');
const SITE_TABLES = [
  'options posts postmeta comments commentmeta terms termmeta term_taxonomy term_relationships links',
  'wc_orders wc_orders_meta wc_order_addresses wc_order_operational_data wc_order_stats wc_order_product_lookup',
  'wc_order_tax_lookup wc_order_coupon_lookup wc_customer_lookup wc_category_lookup wc_product_meta_lookup',
  'wc_product_attributes_lookup wc_product_download_directories wc_reserved_stock wc_tax_rate_classes wc_webhooks',
  'wc_download_log wc_admin_notes wc_admin_note_actions wc_rate_limits woocommerce_order_items',
  'woocommerce_order_itemmeta woocommerce_tax_rates woocommerce_tax_rate_locations woocommerce_attribute_taxonomies',
  'woocommerce_shipping_zones woocommerce_shipping_zone_locations woocommerce_shipping_zone_methods',
  'woocommerce_payment_tokens woocommerce_payment_tokenmeta woocommerce_downloadable_product_permissions',
  'woocommerce_sessions woocommerce_api_keys woocommerce_log',
].flatMap((line) => line.split(' '));

export interface Target extends PrivatePlace {
  readonly root: Connection;
  readonly database: string;
  /** What All-in-One WP Migration's placeholder stands for. */
  readonly realPrefix?: string;
}

interface Statement {
  readonly kind: Step['kind'];
  readonly name: string;
  readonly text: string;
  /** The file and the line. */
  readonly place: string;
}

/** Copies the site's database. It gives a sentence for each table or view that had to be left out. */
export async function load(backup: Backup, site: DumpedSite, target: Target): Promise<string[]> {
  const loader = await connectLoader(target);
  const essential = new Set([
    ...NETWORK_TABLES.map((name) => site.basePrefix + name),
    ...SITE_TABLES.map((name) => site.prefix + name),
  ]);
  const leftOut = new Map<string, string>();
  const views = new Set<string>();
  const failedViews = new Map<string, string>();
  let uncommitted = 0;

  async function run({ kind, name, text, place }: Statement): Promise<void> {
    // Some plugins dump a view's rows too, which would go into its table a second time.
    if (leftOut.has(name) || (kind === 'rows' && views.has(name))) return;
    if (kind === 'view') views.add(name);
    try {
      await loader.query(text);
    } catch (error) {
      if (kind === 'view') return void failedViews.set(name, text);
      const isOfOneTable = kind !== 'charset' && !/ACCESS_DENIED/.test(codeOf(error) ?? '') && hasSqlState(error);
      if (essential.has(name) || !isOfOneTable || fullDisk(target.folder, messageOf(error)))
        throw new SetupError(`${place} could not be loaded (${reasonOf(error)}).`);
      leftOut.set(name, `The table ${name} is left out, since ${place} could not be loaded (${reasonOf(error)}).`);
      // A name that the server refuses has no table to drop.
      await loader.query('DROP TABLE IF EXISTS ??', [Buffer.from(name).toString('latin1')]).catch(() => {});
    }
    if ((uncommitted += text.length) < COMMIT_BYTES) return;
    uncommitted = 0;
    await loader.query('COMMIT');
  }

  try {
    await loader.query(SESSION);
    let running: Promise<unknown> = Promise.resolve();
    // The next statement is read while the server works on this one.
    for await (const statement of statementsOf(backup, site, target.realPrefix)) {
      await running;
      running = run(statement);
      running.catch(() => {});
    }
    await running;
    await loader.query('COMMIT');
    // With a file for each table, a view may have come before its tables.
    for (const [name, text] of failedViews)
      await loader
        .query(text)
        .catch((error) => leftOut.set(name, `The view ${name} is left out (${reasonOf(error)}).`));
    return [...leftOut.values()];
  } finally {
    loader.destroy();
  }
}

const reasonOf = (error: unknown): string => `${codeOf(error) ?? 'no code'}: ${messageOf(error).slice(0, 300)}`;
/** The server refused the statement, and is still there. */
const hasSqlState = (error: unknown): boolean => error instanceof Error && 'sqlState' in error && !('fatal' in error);

/** Files that make tables are read first, since some tools keep the rows in files of their own. */
async function* statementsOf(backup: Backup, site: DumpedSite, realPrefix?: string): AsyncGenerator<Statement> {
  const total = site.files.reduce((sum, { bytes }) => sum + bytes, 0);
  let read = 0;
  const advance = (chunk: Buffer): void => backup.onProgress(Math.min(1, (read += chunk.length) / total));
  const real = (text: string): string => (realPrefix ? text.replaceAll(ANY_PLACEHOLDER, realPrefix) : text);
  for (const makesTables of [true, false]) {
    const unread = new Set(site.files.flatMap(({ name, made }) => (made.length > 0 === makesTables ? name : [])));
    if (unread.size === 0) continue;
    for await (const { name, label, bytes } of membersOf({ ...backup, onProgress: () => {} })) {
      if (!unread.delete(name)) continue;
      for await (const step of stepsIn(watched(bytes, advance), label)) {
        const text = step.database === site.database || step.kind === 'charset' ? textFor(step) : undefined;
        if (text) yield { kind: step.kind, name: real(step.name), text: real(text), place: `${label}:${step.line}` };
      }
      if (unread.size === 0) break;
    }
  }
}

function textFor({ kind, text }: Step): string | undefined {
  if (kind === 'rows') return text;
  if (kind === 'charset') return text.replace(/^.*?NAMES\s+['"`]?(\w+).*$/is, 'SET character_set_connection = $1');
  if (kind === 'view') return mendView(text);
  return kind === 'table' || kind === 'change' ? mendTable(text) : undefined;
}

async function connectLoader({ root, socket: socketPath, database }: Target): Promise<Connection> {
  const password = randomBytes(12).toString('hex');
  await root.query("CREATE USER 'loader'@'%' IDENTIFIED BY ?", [password]);
  await root.query(`GRANT ${PRIVILEGES} ON ??.* TO 'loader'@'%'`, [database]);
  // As BINARY the driver sends each character as one byte. So the dump's SET NAMES only says how to read those bytes.
  const flags = ['-LOCAL_FILES'];
  return mysql.createConnection({ socketPath, user: 'loader', password, database, charset: 'BINARY', flags });
}
