import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { App } from '../app.js';
import type { Credentials } from '../auth/passwords.js';
import { Refusal } from '../auth/refusal.js';
import { codeOf, messageOf, SetupError, UnavailableError } from '../errors.js';
import { SERVER_INFO } from '../mcp/server-info.js';
import type { Serving } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import { onlyShopOf } from './open-app.js';
import { note } from './output.js';
import { keepTypesFresh, reportChanges } from './report-library.js';
import { announce, reportOutages } from './report-shop.js';
import { handleStrayErrors } from './stray-errors.js';

/** Where memory is plentiful, V8 would let garbage grow the heap fourfold before it collects any. */
const SMALL_HEAP = '--heap-growing-percent=50';

export interface ServerPlan {
  readonly via: 'http' | 'stdio';
  /** Whom stdio serves. Without them it is the hub. */
  readonly credentials?: Credentials;
  readonly stopped: Promise<void>;
  readonly onListening: (origin: string) => void;
  /** Runs while the server does, until the function that it gives is called. */
  readonly alongside?: () => () => Promise<void>;
}

/** The life of a server: load, serve, reload on save, and stop cleanly. */
export async function runServer(app: App, plan: ServerPlan): Promise<number> {
  const { log, events } = app;
  const { via, credentials, stopped } = plan;
  const { hasShops, state_dir: stateDir } = app.config();
  setFlagsFromString(SMALL_HEAP);
  // Among several shops none is waited for, and none can stop the start.
  const outage = hasShops && !credentials ? undefined : await outageOf(onlyShopOf(app));
  await log
    .write({ level: 'info', channel: 'core.mcp.transport', event: 'start', via, version: SERVER_INFO.version })
    .catch((error: unknown) => {
      throw new SetupError(
        `The audit log in ${stateDir} cannot be written (${codeOf(error)}): make that folder writable, or change "state_dir".`,
      );
    });
  const strays = handleStrayErrors(app);
  for (const shop of app.shops()) reportOutages(shop, outage);
  for (const library of app.libraries()) reportChanges(library, log);
  // The web stack loads while esbuild, which is another process, builds the handlers.
  await Promise.all([
    ...app.libraries().map((library) => library.reload()),
    via === 'http' && import('../serving/http.js'),
  ]);

  const servings = [...(await startMetrics(app, via)), await start(app, plan)];
  const announced = Promise.all(app.shops().map((shop) => announce(shop, outage)));
  if (!hasShops) await announced;
  // So that the first call need not wait for it.
  void import('../pipeline/run.js');
  for (const library of app.libraries()) keepTypesFresh(library);
  await Promise.all(app.libraries().map((library) => library.watch()));
  events.on('opened', (shop) => {
    reportOutages(shop, undefined);
    void announce(shop, undefined);
  });
  events.on('library', (library) => {
    reportChanges(library, log);
    keepTypesFresh(library);
    void library.watch();
  });
  const stopAlongside = plan.alongside?.();

  await Promise.race([
    stopped,
    ...(via === 'stdio' ? [process.stdin.readableEnded || once(process.stdin, 'end')] : []),
  ]);
  await stopAlongside?.();
  await Promise.all(servings.map((serving) => serving.close()));
  strays.flush();
  log.note({ level: 'info', channel: 'core.mcp.transport', event: 'stop', via });
  return 0;
}

const outageOf = ({ site }: OpenShop): Promise<UnavailableError | undefined> =>
  site().then(
    () => undefined,
    (error: unknown) => {
      if (!(error instanceof UnavailableError) || error.needsRestart) throw error;
      return error;
    },
  );

/** The web stack is loaded only here, so that commands that serve nothing start sooner. */
async function start(app: App, { via, credentials, onListening }: ServerPlan): Promise<Serving> {
  if (via === 'http') {
    const http = await (await import('../serving/http.js')).serveHttp(app);
    onListening(http.origin);
    return http;
  }
  const { serveHubOnStdio, serveShopOnStdio } = await import('../serving/stdio.js');
  if (!credentials) return serveHubOnStdio(app);
  const shop = onlyShopOf(app);
  return serveShopOnStdio(app, shop, credentials).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    shop.refusals.record(error.code);
    throw new SetupError(`FLAVOR_MCP_USER was refused. ${error.message}`);
  });
}

async function startMetrics(app: App, via: ServerPlan['via']): Promise<Serving[]> {
  const { metrics } = app.config();
  if (!metrics) return [];
  try {
    const serving = await (await import('../serving/metrics.js')).serveMetrics(app, metrics);
    note(`The metrics are at ${serving.origin}/metrics`);
    return [serving];
  } catch (error) {
    // Each client starts its own stdio process, and only one can have the port.
    if (via === 'http' || !(error instanceof SetupError)) throw error;
    note(`This process serves no metrics. ${messageOf(error)}`);
    return [];
  }
}
