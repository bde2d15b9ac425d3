// Writes the files that are made from the schemas, the relations, the plugins and the built-in manifests. With --check, it fails if one is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { shippedModel } from '../dist/manifest/relations/load-model.js';
import { typeOfRow } from '../dist/manifest/relations/row-types.js';
import { schemaToType } from '../dist/manifest/schema-to-type.js';
import { builtInsPage } from './built-ins-page.js';
import { pluginsPage } from './plugins-page.js';
import { relationsPage } from './relations-page.js';

async function typesOf(name, typeName) {
  const source = `schemas/${name}.schema.json`;
  const schema = JSON.parse(readFileSync(source, 'utf8'));
  // A shop's keys are laid over the top-level ones before any code reads them.
  delete schema.properties.shops;
  const types = await schemaToType(schema, typeName, true);
  return `// Written by "npm run generate" from ${source}. Do not edit.\n\n${types}\n`;
}

function shippedRows({ relations }) {
  const rows = [...relations.values()]
    .filter(({ name }) => !name.startsWith('shop.'))
    .map(({ name, columns }) => `  '${name}': ${typeOfRow(Object.entries(columns), 'Personal')};\n`);
  return `// Written by "npm run generate" from the relations that we ship. Do not edit.
import type { Personal } from '../model/column.js';

export interface ShippedRows {\n${rows.join('')}}\n`;
}

const { model } = await shippedModel();

const files = {
  'src/config/config.gen.ts': await typesOf('config', 'ConfigFile'),
  'src/manifest/manifest.gen.ts': await typesOf('ability', 'ManifestFile'),
  'src/manifest/relations/relation.gen.ts': await typesOf('relation', 'RelationFile'),
  'src/manifest/prompt.gen.ts': await typesOf('prompt', 'PromptFile'),
  'src/answers/shipped-rows.gen.ts': shippedRows(model),
  'docs/built-ins.md': await builtInsPage(),
  'docs/plugins.md': pluginsPage(model),
  'docs/relations.md': relationsPage(model),
};

for (const [file, text] of Object.entries(files)) {
  if (existsSync(file) && readFileSync(file, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is stale: run "npm run generate".`);
    process.exitCode = 1;
  } else {
    writeFileSync(file, text);
  }
}
