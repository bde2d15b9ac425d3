// Bundles what runs in a browser: the console, and the viewer as one page with nothing to fetch.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const settings = { bundle: true, minify: true, format: 'esm', define: { VERSION: JSON.stringify(version) } };

const bundled = async (file) => (await build({ ...settings, entryPoints: [file], write: false })).outputFiles[0].text;

/** Their licences ask that a copy names them. */
const credit = ['uplot', 'papaparse']
  .map((name) => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}*/\n`)
  .join('');

export async function buildPages() {
  const [style, script, consoleScript] = await Promise.all(
    ['src/view/page/viewer.css', 'src/view/page/main.ts', 'src/console/page/main.ts'].map(bundled),
  );
  const page = readFileSync('src/view/page/viewer.html', 'utf8')
    .replace('<!-- style -->', () => `<style>${style}</style>`)
    .replace('<!-- script -->', () => `<script type="module">${credit}${script}</script>`);
  writeFileSync('dist/view/viewer.html', page);
  writeFileSync('dist/view/viewer.css', style);
  writeFileSync('dist/console/page.js', credit + consoleScript);
}
