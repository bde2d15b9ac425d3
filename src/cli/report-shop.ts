import { whyAiAccessIsOff } from '../catalog/availability.js';
import { reportAbilities } from '../catalog/report.js';
import { counted } from '../diagnostics/terminal.js';
import { codeOf, UnavailableError } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import { missingFolders } from './folders.js';
import { note } from './output.js';

const noteOn = ({ config: { name } }: OpenShop, text: string): void =>
  note(name === undefined ? text : `${name}: ${text}`);

export async function announce(shop: OpenShop, outage: UnavailableError | undefined): Promise<void> {
  const { catalog, config } = shop;
  for (const message of missingFolders(config)) noteOn(shop, message);
  const site = outage ? undefined : await shop.site().catch(() => undefined);
  if (!site) return;
  const abilities = reportAbilities(catalog, site);
  const on = abilities.filter(({ available }) => available).length;
  const hint = on < abilities.length ? ` ${abilities.length - on} off: "flavor-mcp list" says why.` : '';
  noteOn(shop, whyAiAccessIsOff(config, site) ?? `Serving ${counted(on, 'ability', 'abilities')}.${hint}`);
  // A store that is away at the start is then reported without waiting for a call.
  void shop.isReady();
}

/** One line in the log and one on stderr when the database or the store goes down, and when it is back. */
export function reportOutages(shop: OpenShop, atStart: UnavailableError | undefined): void {
  const { outages, log } = shop;

  function down(part: string, error: unknown): void {
    // Only our own words: a driver's message can quote data.
    const isKnown = error instanceof UnavailableError;
    const code = codeOf(isKnown ? error.cause : error);
    const reason = isKnown ? error.advice : `It cannot be read (${code ?? 'no code'}): "flavor-mcp doctor" says more.`;
    log.note({ level: 'error', channel: 'core.mcp.transport', event: `${part}_down`, code, reason });
    noteOn(shop, `The ${part} is down. ${reason}`);
  }

  if (atStart) down('database', atStart);
  for (const [part, { events }] of Object.entries(outages)) {
    events.on('down', (error) => down(part, error));
    events.on('up', (downMs) => {
      log.note({ level: 'info', channel: 'core.mcp.transport', event: `${part}_up`, down_ms: downMs });
      noteOn(shop, `The ${part} is up again.`);
    });
  }
}
