// What belongs to the process: the log, the way to the stores, the loaded abilities, and the list of shops.
import { EventEmitter } from 'node:events';
import { createRefusalLog } from './auth/refusal-log.js';
import { createLibrary, type Library } from './catalog/library.js';
import { createLoader } from './catalog/load-file.js';
import type { Config, ShopConfig } from './config/config.js';
import { AbilityError } from './errors.js';
import type { Host } from './hosting/host.js';
import { openShop, type OpenShop } from './hosting/shop.js';
import { createAuditLog, throughLog } from './state/audit-log.js';
import { openStores } from './state/open-store.js';

/** What a handler gets from `import 'flavor-mcp'`: the values that index.ts exports. */
const PUBLIC_API = Object.freeze({ AbilityError });

export interface App extends Host {
  /** Each is empty until its first `reload`. */
  readonly libraries: () => readonly Library[];
  /** Opens the shops that are new or changed, and closes those that are gone. The others notice nothing. */
  update(config: Config): Promise<void>;
  close(): Promise<void>;
}

const libraryKeyOf = ({ abilities: { dirs, builtin, watch, poll_ms: pollMs }, fields }: ShopConfig): string =>
  JSON.stringify([dirs, builtin, watch, pollMs, fields]);

/** `echo` gets each line that the log has taken. */
export async function createApp(first: Config, echo?: (lines: string) => void): Promise<App> {
  const events: App['events'] = new EventEmitter();
  const log = throughLog(createAuditLog(first.state_dir, first.audit, echo), (entry) => {
    events.emit('entry', entry);
    return entry;
  });
  const refusals = createRefusalLog(log, (reason) => events.emit('refusal', reason, undefined));
  const stores = await openStores(first);
  const loader = createLoader(PUBLIC_API);
  const libraries = new Map<string, Library>();
  let config = first;

  function libraryOf(shop: ShopConfig): Library {
    const known = libraries.get(libraryKeyOf(shop));
    if (known) return known;
    const library = createLibrary(shop, loader);
    libraries.set(libraryKeyOf(shop), library);
    events.emit('library', library);
    return library;
  }

  const open = (shop: ShopConfig): OpenShop =>
    openShop(shop, {
      log,
      stores,
      library: libraryOf(shop),
      onRefusal: (reason) => events.emit('refusal', reason, shop.name),
    });
  let shops = first.shops.map(open);

  async function update(next: Config): Promise<void> {
    const { state_dir, redis_url, audit, metrics, oauth, server } = first;
    const fixed = { state_dir, redis_url, audit, metrics, oauth };
    await Promise.all(next.shops.map((shop) => libraryOf(shop).reload()));
    const before = shops;
    config = { ...next, ...fixed, server };
    shops = next.shops.map(
      (shop) =>
        before.find(({ config: old }) => old.name === shop.name && old.version === shop.version) ??
        open({ ...shop, ...fixed, server: { ...server, capability: shop.server.capability } }),
    );
    const unused = [...libraries].filter(([key]) => !next.shops.some((shop) => libraryKeyOf(shop) === key));
    for (const [key] of unused) libraries.delete(key);
    for (const shop of shops) if (!before.includes(shop)) events.emit('opened', shop);
    const gone = [...before.filter((shop) => !shops.includes(shop)), ...unused.map(([, library]) => library)];
    await Promise.all(gone.map((part) => part.close()));
  }

  return {
    events,
    log,
    refusals,
    update,
    config: () => config,
    shops: () => shops,
    libraries: () => [...libraries.values()],
    async close() {
      await Promise.all([...shops, ...libraries.values()].map((part) => part.close()));
      refusals.close();
      log.flush();
      stores.close();
    },
  };
}
