import { readFile } from 'node:fs/promises';
import express, { type Request, type Router } from 'express';
import { identify, requireCapability } from '../auth/auth.js';
import type { Passwords } from '../auth/passwords.js';
import { whyAiAccessIsOff, whyLicenceFails } from '../catalog/availability.js';
import type { Catalog } from '../catalog/catalog.js';
import { reportAbilities } from '../catalog/report.js';
import type { Settings, ShopConfig } from '../config/config.js';
import { valueAt } from '../diagnostics/json.js';
import { messageOf } from '../errors.js';
import { readBody } from '../mcp/endpoint.js';
import { SERVER_INFO } from '../mcp/server-info.js';
import { explainForOperator } from '../pipeline/explain.js';
import type { Outcome } from '../pipeline/outcome.js';
import type { Caller, Pipeline } from '../pipeline/pipeline.js';
import { isOfShop, readLog, type LoggedEntry } from '../state/audit-reader.js';
import { orderStorageOf } from '../woocommerce/settings.js';
import type { Database } from '../wordpress/database.js';
import type { Site } from '../wordpress/site.js';
import { can, PII_CAPABILITY } from '../wordpress/users.js';
import type { CallAnswer, Status } from './api.js';
import { createCounts } from './counts.js';
import { describeFault } from './describe-fault.js';
import { createLogins } from './logins.js';
import { cursorIn, searchLog } from './search-log.js';

const TAIL_BYTES = 256 * 1024;
const PAGE = new URL('../../assets/console.html', import.meta.url);

const FILES = {
  '/console.css': ['../../assets/console.css', 'css'],
  '/viewer.css': ['../view/viewer.css', 'css'],
  '/console.js': ['../console/page.js', 'js'],
} as const;

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

interface Needs {
  readonly config: ShopConfig;
  readonly catalog: Catalog;
  readonly pipeline: Pipeline;
  readonly passwords: Passwords;
  readonly database: Database;
  readonly checkStore: (site: Site) => Promise<void>;
}

/** No cookie is ever set or read, so a request that another site provokes carries no credentials. */
export function consoleRoutes({ config, catalog, pipeline, passwords, database, checkStore }: Needs): Router {
  const routes = express.Router();
  const counts = createCounts(config.state_dir, config.name);
  const loginsFor = createLogins(config, database.control);

  async function signIn(request: Request): Promise<Caller> {
    const caller = await identify(passwords, request.headers.authorization, request.ip ?? '');
    requireCapability(caller, config.console.capability);
    return caller;
  }

  routes.use((_request, response, next) => {
    response.set(HEADERS);
    next();
  });
  // The page's addresses are relative, so that it works under any prefix, with or without a closing slash.
  routes.get('/', async ({ originalUrl }, response) => {
    const page = await readFile(PAGE, 'utf8');
    response.type('html').send(/^[^?]*\/(\?|$)/.test(originalUrl) ? page.replaceAll('="console/', '="') : page);
  });
  for (const [path, [file, type]] of Object.entries(FILES)) {
    routes.get(path, async (_request, response) =>
      response.type(type).send(await readFile(new URL(file, import.meta.url))),
    );
  }

  routes.get('/api/status', async (request, response) => {
    const caller = await signIn(request);
    const storeProblem = await checkStore(caller.site).then(() => undefined, messageOf);
    response.json(statusOf(config, catalog, pipeline, caller, storeProblem));
  });

  routes.get('/api/counts', async (request, response) => {
    await signIn(request);
    response.json(await counts());
  });

  // The page has no more use for this one, but a program that follows the log may.
  routes.post('/api/log', async (request, response) => {
    await signIn(request);
    const cursor = cursorIn(await readBody(request, response));
    const entries: LoggedEntry[] = [];
    for await (const entry of readLog(config.state_dir, cursor, TAIL_BYTES))
      if (isOfShop(entry, config.name)) entries.push(entry);
    response.json({ entries, cursor: Object.fromEntries(cursor) });
  });

  routes.post('/api/search', async (request, response) => {
    const loginOf = loginsFor(await signIn(request));
    response.json(await searchLog(config.state_dir, config.name, await readBody(request, response), loginOf));
  });

  routes.post('/api/call', async (request, response) => {
    const body = await readBody(request, response);
    const caller = await signIn(request);
    const left = new AbortController();
    response.on('close', () => left.abort());
    const toolName = String(valueAt(body, ['tool']));
    const input = valueAt(body, ['input']);
    const outcome = await pipeline.call({ caller, toolName, input, via: 'console', signal: left.signal });
    response.json(answerOf(catalog, caller, toolName, outcome));
  });

  return routes;
}

function answerOf(catalog: Catalog, { site }: Caller, toolName: string, outcome: Outcome): CallAnswer {
  if (outcome.kind === 'result') return { isError: false, body: outcome.data, drawing: outcome.drawing };
  const manifest = catalog.snapshot().abilities.get(toolName)?.manifest;
  return {
    isError: true,
    body: outcome.kind === 'failure' ? outcome.failure : { message: outcome.message },
    explanation: explainForOperator(catalog, site, toolName, outcome, (error) => describeFault(error, manifest, site)),
  };
}

function statusOf(
  config: Settings,
  catalog: Catalog,
  pipeline: Pipeline,
  { site, user }: Caller,
  storeProblem?: string,
): Status {
  const fact = (name: string, fine: string, problem?: string): Status['facts'][number] => ({
    name,
    value: problem ?? fine,
    isFine: problem === undefined,
  });
  return {
    version: SERVER_INFO.version,
    site: { name: site.name, url: site.url, timezone: site.timezone },
    user: { login: user.login, seesPii: can(site, user, PII_CAPABILITY) },
    facts: [
      fact('Database', 'Connected, read-only'),
      fact('Counts and log', config.redis_url ? 'Redis and disk' : 'On disk', storeProblem && 'Cannot be written'),
      fact('AI access', 'On', whyAiAccessIsOff(config, site)),
      fact('Licence', config.license ? 'Valid' : 'Not needed', whyLicenceFails(config, site)),
      fact(
        'Order store',
        site.hasPlugin('woocommerce') ? { hpos: 'HPOS', posts: 'Posts' }[orderStorageOf(site)] : 'No WooCommerce',
      ),
      fact('Limits', `${config.limits.per_minute} a minute, ${config.limits.per_day} a day`),
      fact('OAuth', config.oauth.enabled ? 'On' : 'Off'),
    ],
    outage: storeProblem && `Every call fails, since it cannot be counted or logged. ${storeProblem}`,
    abilities: reportAbilities(catalog, site).map((one) => ({ ...one, warning: pipeline.warningFor(one.slug) })),
  };
}
