// What belongs to one shop. Nothing here is shared with another but the log's file and the loaded abilities.
import { createPasswords, type Passwords } from '../auth/passwords.js';
import { createRefusalLog, type RefusalLog } from '../auth/refusal-log.js';
import { createCatalog, type Catalog } from '../catalog/catalog.js';
import type { Library } from '../catalog/library.js';
import type { ShopConfig } from '../config/config.js';
import { createPipeline, type Pipeline } from '../pipeline/pipeline.js';
import { throughLog, type AuditLog } from '../state/audit-log.js';
import { checkState } from '../state/open-store.js';
import { watchOutages, type Outages } from '../state/outages.js';
import type { Store, Stores } from '../state/store.js';
import { PLUGIN_OPTIONS } from '../woocommerce/plugins.js';
import { SHOP_OPTIONS } from '../woocommerce/settings.js';
import type { Database } from '../wordpress/database.js';
import { keepFresh } from '../wordpress/fresh.js';
import { IDLE_MS } from '../wordpress/session.js';
import { readSite, type Site } from '../wordpress/site.js';
import { reach } from './reach.js';

/** How often a shop that nobody uses is looked at for a monitor. */
const RESTING_PROBE_MS = 60_000;
const SWEEP_MS = 2000;

export interface OpenShop {
  readonly config: ShopConfig;
  /** For use once `site` has answered. */
  readonly database: Database;
  readonly site: () => Promise<Site>;
  /** The same, but it does not count as using the shop. */
  readonly quietSite: () => Promise<Site>;
  /** Empty until its library's first `reload`. */
  readonly catalog: Catalog;
  readonly pipeline: Pipeline;
  readonly passwords: Passwords;
  readonly refusals: RefusalLog;
  readonly store: Store;
  readonly log: AuditLog;
  readonly outages: Readonly<Record<'database' | 'store', Outages>>;
  /** Aborts when the shop begins to close. */
  readonly closing: AbortSignal;
  /** Whether a call could be answered now. Asking does not count as using the shop. */
  isReady(this: void): Promise<boolean>;
  /** Rejects unless a call could be counted and logged now. */
  checkStore(this: void, site: Site): Promise<void>;
  use(): void;
  /** Under `shops`, one that has not been used for a while gives up its connections, and its ssh. */
  isResting(): boolean;
  /** Lets running calls finish. */
  close(): Promise<void>;
}

export interface Shared {
  readonly log: AuditLog;
  readonly stores: Stores;
  readonly library: Library;
  readonly onRefusal: (reason: string) => void;
}

export function openShop(config: ShopConfig, shared: Shared): OpenShop {
  const { name } = config;
  const log = name === undefined ? shared.log : throughLog(shared.log, (entry) => ({ ...entry, shop: name }));
  const database = reach(config);
  const options = [...SHOP_OPTIONS, ...PLUGIN_OPTIONS, ...(config.license ? [config.license.option] : [])];
  const outages = { database: watchOutages(() => isReady()), store: watchOutages(() => isReady()) };
  database.events.on('unavailable', outages.database.failed);
  const store = shared.stores.of(name, {
    onFailure: outages.store.failed,
    onDamage: (record) => log.note({ level: 'error', channel: 'core.mcp.error', event: 'damaged_record', record }),
  });
  const catalog = createCatalog(config, shared.library);
  // The site is read again at once when the abilities change, since they say which tables to look at.
  const siteAt = keepFresh(
    () =>
      outages.database.observe(database.open().then((opened) => readSite(opened, { options, tables: catalog.tables }))),
    { readsAhead: true },
  );
  let changes = 0;
  catalog.events.on('change', () => changes++);
  const storeIsSound = keepFresh((key) => outages.store.observe(checkState(config, store, log, key)));

  const quietSite = (): Promise<Site> => siteAt(String(changes));
  let usedAt = performance.now();
  let lastProbe: { readonly at: number; readonly isReady: Promise<boolean> } | undefined;
  const use = (): void => void (usedAt = performance.now());
  const isResting = (): boolean => name !== undefined && performance.now() - usedAt > IDLE_MS;
  const sweep = setInterval(() => isResting() && database.rest(), SWEEP_MS).unref();

  function site(): Promise<Site> {
    use();
    return quietSite();
  }

  async function probe(): Promise<boolean> {
    try {
      await storeIsSound((await quietSite()).key);
      return true;
    } catch {
      return false;
    } finally {
      if (isResting()) database.rest();
    }
  }

  function isReady(): Promise<boolean> {
    if (!isResting() || !lastProbe || performance.now() - lastProbe.at > RESTING_PROBE_MS)
      lastProbe = { at: performance.now(), isReady: probe() };
    return lastProbe.isReady;
  }

  const pipeline = createPipeline({ settings: config, catalog, store, log, database });
  const siteAnew = (): Promise<Site> => {
    changes++;
    return site();
  };
  const sites = { current: site, anew: siteAnew };
  const passwords = createPasswords(database.control, sites, config.limits.failed_logins_per_minute);
  const refusals = createRefusalLog(log, shared.onRefusal);
  const closer = new AbortController();

  async function close(): Promise<void> {
    closer.abort();
    await pipeline.idle();
    catalog.close();
    for (const watch of Object.values(outages)) watch.close();
    clearInterval(sweep);
    refusals.close();
    store.close();
    await database.close();
  }

  const closing = closer.signal;
  return {
    config,
    database,
    site,
    quietSite,
    catalog,
    pipeline,
    passwords,
    refusals,
    store,
    log,
    outages,
    closing,
    isReady,
    checkStore: ({ key }) => storeIsSound(key),
    use,
    isResting,
    close,
  };
}
