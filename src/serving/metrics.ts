// Every label is a shop's name, a loaded slug or a word of ours, so none holds a user or a value.
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Settings } from '../config/config.js';
import { isLoopback } from '../config/connection.js';
import { guardHosts } from '../mcp/host-guard.js';
import { answerErrors } from '../mcp/http-errors.js';
import { listen } from '../mcp/listen.js';
import type { Host, Serving } from '../hosting/host.js';
import { nothingHere } from './doors.js';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10];
/** A frozen database must not make the scrape time out. The next one has its outcome. */
const PROBE_MS = 1000;

const label = (value: unknown): string => (typeof value === 'string' ? value : '');

function measure({ events, shops }: Host): Registry {
  const registry = new Registry();
  const metric = <Label extends string>(
    name: string,
    help: string,
    ...more: Label[]
  ): { name: string; help: string; labelNames: ('shop' | Label)[]; registers: Registry[] } => ({
    name: `flavor_mcp_${name}`,
    help,
    labelNames: ['shop', ...more],
    registers: [registry],
  });
  const calls = new Counter(metric('calls_total', 'Calls, by how they ended.', 'slug', 'outcome'));
  const latency = new Histogram({
    ...metric('call_duration_seconds', 'How long calls took.', 'slug'),
    buckets: SECONDS,
  });
  const unmaskings = new Counter(metric('unmaskings_total', 'Calls with personal data in the clear.', 'slug'));
  const refusals = new Counter(metric('refused_sign_ins_total', 'Requests that were turned away.', 'reason'));
  const pool = new Gauge({
    ...metric('pool_connections', 'Database connections, busy or idle.', 'state'),
    collect() {
      pool.reset();
      for (const { config, database } of shops())
        for (const [state, count] of Object.entries(database.sessions()))
          pool.set({ shop: label(config.name), state }, count);
    },
  });
  const up = new Gauge({
    ...metric('database_up', 'Whether the database answers.'),
    async collect() {
      await Promise.race([Promise.all(shops().map(({ isReady }) => isReady())), sleep(PROBE_MS)]);
      up.reset();
      for (const { config, outages } of shops()) up.set({ shop: label(config.name) }, outages.database.isUp() ? 1 : 0);
    },
  });

  events.on('refusal', (reason, shop) => refusals.inc({ shop: label(shop), reason }));
  events.on('entry', (entry) => {
    const labels = { shop: label(entry.shop), slug: label(entry.slug) };
    if (entry.channel === 'core.mcp.pii_unmask') unmaskings.inc(labels);
    if (entry.channel !== 'core.mcp.execute') return;
    calls.inc({ ...labels, outcome: label(entry.outcome) });
    latency.observe(labels, Number(entry.latency_ms) / 1000);
  });
  return registry;
}

export async function serveMetrics(
  host: Host,
  { host: address, port }: NonNullable<Settings['metrics']>,
): Promise<Serving & { readonly origin: string }> {
  const registry = measure(host);
  const web = express().disable('x-powered-by').disable('etag');
  // On loopback only a browser can bring a foreign Host. Elsewhere a scraper may know us by any name.
  if (isLoopback(address)) web.use(guardHosts({ ...host.config().server, host: address }));
  web.get('/metrics', async (_request, response) => response.type(registry.contentType).send(await registry.metrics()));
  web.use(nothingHere('The metrics are at /metrics.'), answerErrors(host.log, host.refusals, undefined));
  const listening = await listen(web, address, port, 'correct "metrics" in the config');
  return { origin: listening.origin, close: () => listening.close(async () => {}) };
}
