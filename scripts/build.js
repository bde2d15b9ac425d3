import '../src/cli/require-node.js';
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buildPages } from './build-pages.js';
import { bundleCommand } from './bundle-command.js';
import { compileSchemas } from './compile-schemas.js';

const compiler = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [compiler], { stdio: ['ignore', 2, 2] });
compileSchemas();
(await import('../dist/manifest/built-ins.js')).writeParsedBuiltIns();
const { shippedModel } = await import('../dist/manifest/relations/load-model.js');
await (await import('../dist/query/preparsed.js')).writePreparsed(shippedModel);
await Promise.all([bundleCommand(), buildPages()]);
chmodSync('dist/cli/main.js', 0o755);
process.exitCode = status ?? 1;
