import { readdirSync } from 'node:fs';
import { defineConfig, type OxlintOverride } from 'oxlint';

/** The entries of `src/`. Each may import only those after it. */
const LAYERS = [
  'index',
  'cli',
  'discovery',
  'dump',
  'demo',
  'app',
  'serving',
  'hub',
  'hosting',
  'console',
  'mcp',
  'auth',
  'pipeline',
  'catalog',
  'view',
  'manifest',
  'query',
  'answers',
  'woocommerce',
  'model',
  'ssh',
  'wordpress',
  'state',
  'config',
  'diagnostics',
  'errors',
];

const unlisted = readdirSync(`${import.meta.dirname}/src`).find((name) => !LAYERS.includes(name.replace(/\.ts$/, '')));
if (unlisted) throw new Error(`Add src/${unlisted} to LAYERS in oxlint.config.ts.`);

const restrictImports = (files: string[], group: string[], message: string): OxlintOverride => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message }] }] },
});

const layerOverrides = LAYERS.map((layer, index) =>
  restrictImports(
    [`src/${layer}/**`, `src/${layer}.ts`],
    LAYERS.slice(0, index).flatMap((upper) => [`**/../${upper}/**`, `**/../${upper}.js`]),
    'Imports point down LAYERS in oxlint.config.ts.',
  ),
).slice(1);

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import'],
  categories: { correctness: 'error' },
  ignorePatterns: ['**/*.gen.*', '**/.flavor-types'],
  rules: {
    eqeqeq: 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'no-unused-vars': ['error', { argsIgnorePattern: '^_', varsIgnorePattern: '^_', ignoreRestSiblings: true }],
    'typescript/no-explicit-any': 'error',
    'typescript/no-floating-promises': 'error',
    'typescript/no-non-null-assertion': 'error',
  },
  overrides: [
    ...layerOverrides,
    restrictImports(['abilities.d/**'], ['**', '!flavor-mcp'], 'Built-in abilities use only the public API.'),
    {
      files: ['src/view/**', 'src/console/page/**'],
      rules: { 'no-restricted-globals': ['error', { name: 'Temporal', message: 'Not every browser has it.' }] },
    },
    {
      files: ['test/**', 'bench/**', 'scripts/**'],
      rules: {
        'typescript/no-explicit-any': 'off',
        'typescript/no-non-null-assertion': 'off',
        'typescript/require-array-sort-compare': 'off',
      },
    },
  ],
});
