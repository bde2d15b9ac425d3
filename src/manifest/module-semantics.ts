// A bundle is one script. These keep what each of its files would mean as a Node module of its own.
import { readFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  build,
  transform,
  type BuildOptions,
  type BuildResult,
  type Loader,
  type OnLoadResult,
  type Plugin,
} from 'esbuild';

/** The variable through which the loader gives a bundle timers that stop when it is replaced. */
export const OWN_TIMERS = '__flavorTimers';

const TIMER_DEFINES = Object.fromEntries(
  ['setTimeout', 'setInterval', 'setImmediate'].flatMap((name) =>
    ['', 'globalThis.', 'global.'].map((owner) => [owner + name, `${OWN_TIMERS}.${name}`]),
  ),
);

const NO_RESOLVE = '__flavorNoResolve';
const ANSWERED_BY_LOADER = /^(flavor-mcp|(node:)?timers(\/promises)?)$/;

/** Gives a file that asks where it is its own place, and not that of the handler. */
async function withOwnPlace(path: string): Promise<OnLoadResult | undefined> {
  const source = await readFile(path, 'utf8');
  if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
  const meta = { url: pathToFileURL(path).href, dirname: dirname(path), filename: path };
  const define = {
    __dirname: JSON.stringify(meta.dirname),
    __filename: JSON.stringify(path),
    'import.meta': JSON.stringify(meta),
    'import.meta.resolve': NO_RESOLVE,
  };
  const loader = extname(path).replace(/^\.[cm]?/, '') as Loader;
  // What does not compile is left to the build, which reports it.
  const result = await transform(source, { define, loader, sourcefile: path, sourcemap: 'inline' }).catch(() => {});
  if (!result?.code.includes(NO_RESOLVE)) return result ? { contents: result.code, loader: 'js' } : undefined;
  const line = source.split('\n').findIndex((text) => text.includes('import.meta.resolve')) + 1 || 1;
  const text = 'import.meta.resolve is not supported in a handler: use createRequire(import.meta.url).resolve';
  return { errors: [{ text, location: { file: path, line, column: 0 } }] };
}

const moduleSemantics: Plugin = {
  name: 'module-semantics',
  setup(hooks) {
    hooks.onLoad({ filter: /\.([cm]?[jt]s|[jt]sx)$/, namespace: 'file' }, ({ path }) => withOwnPlace(path));
    // An import() of these would go to Node, so it gets a module that asks the loader.
    hooks.onResolve({ filter: ANSWERED_BY_LOADER }, ({ path, kind }) =>
      kind === 'dynamic-import' ? { path, namespace: 'loader' } : { path, external: true },
    );
    hooks.onLoad({ filter: /./, namespace: 'loader' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** A plugin slows every build, so only a handler whose plain build shows the need is built again with it. */
export async function buildAsModules(
  options: BuildOptions & { write: false; metafile: true },
): Promise<BuildResult<{ write: false; metafile: true }>> {
  const plain = await build({ ...options, define: TIMER_DEFINES });
  const needsMore = plain.outputFiles.some(({ text }) => /import_meta|__dirname|__filename|\bimport\(/.test(text));
  return needsMore ? build({ ...options, define: TIMER_DEFINES, plugins: [moduleSemantics] }) : plain;
}
