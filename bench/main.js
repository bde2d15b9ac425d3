// npm run bench [-- PART...]. docs/performance.md has the method and the figures.
import { mkdirSync, rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { authoring } from './authoring.js';
import { backup } from './backup.js';
import { cost } from './cost.js';
import { distance } from './distance.js';
import { consoleLog } from './console-log.js';
import { content } from './content.js';
import { declared } from './declared.js';
import { explore } from './explore.js';
import { hub } from './hub.js';
import { masking } from './masking.js';
import { relations } from './relations.js';
import { release } from './release.js';
import { reports } from './reports.js';
import { scale } from './scale.js';
import { SCRATCH, withShop } from './shops.js';
import { throughput } from './throughput.js';
import { upkeep } from './upkeep.js';

const PARTS = {
  async throughput() {
    for (const orders of [100, 100_000]) await withShop('hpos', orders, throughput);
  },
  async masking() {
    for (const orders of [100, 100_000]) await withShop('hpos', orders, masking);
  },
  reports: () => withShop('hpos', 100_000, reports),
  authoring: () => withShop('hpos', 100_000, authoring),
  console: () => withShop('hpos', 1000, consoleLog),
  content: () => withShop('hpos', 100, content),
  upkeep,
  relations,
  declared: () => withShop('hpos', 200, declared),
  explore: () => withShop('hpos', 100_000, explore),
  release,
  cost,
  distance,
  hub,
  backup,
  scale,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!chosen.every((name) => name in PARTS)) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`);
process.on('SIGINT', () => process.exit(130));
try {
  // The folder above it guards the database's socket.
  mkdirSync(SCRATCH, { recursive: true, mode: 0o700 });
  for (const name of chosen) await PARTS[name]();
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}
