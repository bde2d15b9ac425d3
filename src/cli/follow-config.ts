import { readFile } from 'node:fs/promises';
import type { App } from '../app.js';
import type { Config } from '../config/config.js';
import { messageOf, SetupError } from '../errors.js';
import { note } from './output.js';

const POLL_MS = 500;

/**
 * Brings the shops in line with the file after each save, and gives the function that stops that. A text counts once
 * it has been read twice, since half a file could lack the very lines that keep something closed.
 */
export function followConfig(app: App, file: string, load: () => Promise<Config>): () => Promise<void> {
  const { log } = app;
  let seen: string | undefined;
  let applied: string | undefined;
  let running: Promise<void> | undefined;

  async function apply(): Promise<void> {
    const [before, next] = [app.shops(), await load()];
    if (!next.hasShops) throw new SetupError('To serve a config without "shops", restart.');
    await app.update(next);
    const names = (shops: typeof before): (string | undefined)[] => shops.map(({ config }) => config.name);
    const change = (event: string, shop: string | undefined): void => {
      log.note({ level: 'info', channel: 'core.mcp.transport', event: `shop_${event}`, shop });
      note(`${shop}: ${event}.`);
    };
    for (const name of names(before)) if (!names(app.shops()).includes(name)) change('removed', name);
    for (const name of names(app.shops().filter((shop) => !before.includes(shop))))
      change(names(before).includes(name) ? 'changed' : 'added', name);
  }

  async function look(): Promise<void> {
    const text = await readFile(file, 'utf8').catch(() => undefined);
    const isSettled = text === seen;
    seen = text;
    if (!isSettled || text === applied) return;
    applied = text;
    await apply().catch((error: unknown) => {
      log.note({ level: 'error', channel: 'core.mcp.transport', event: 'config_refused' });
      note(`The config was not reloaded, and the shops stay as they were.\n${messageOf(error)}`);
    });
  }

  const timer = setInterval(() => void (running ??= look().finally(() => (running = undefined))), POLL_MS).unref();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
