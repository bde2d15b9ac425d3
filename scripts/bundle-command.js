// Node takes about a millisecond and a half to find and load each module, so the command's are joined into a few files.
import { build } from 'esbuild';

/** To `import` a CommonJS package, Node first scans its text for the names that it exports. `require` is spared that. */
const REQUIRED = /^(esbuild|express|mysql2|yaml|ipaddr\.js|ajv(-formats)?(\/.+)?)$/;

const requiring = {
  name: 'requiring',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: REQUIRED }, ({ path, namespace }) =>
      namespace === 'required' ? { path, external: true } : { path, namespace: 'required' },
    );
    onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** It replaces two of the compiler's files. The others stay, for the scripts and the benchmark. */
export const bundleCommand = () =>
  build({
    // Together, so that a handler's package and the server have one `AbilityError`.
    entryPoints: ['src/cli/main.ts', 'src/index.ts'],
    outdir: 'dist',
    // As deep as any module, so that a path from `import.meta.url` that starts with `../` leads to the same file.
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [requiring],
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
    },
  });
