// Compiles the schemas that never change into dist/validators/, which spares every start that work.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';

const newAjv = (options) => new Ajv2020({ allErrors: true, strict: false, code: { source: true }, ...options });

function write(name, ajv, validate) {
  mkdirSync('dist/validators', { recursive: true });
  writeFileSync(`dist/validators/${name}.cjs`, standaloneCode(ajv, validate));
}

function compileOwn(name, options) {
  const ajv = newAjv({ useDefaults: true, verbose: true, ...options });
  write(name, ajv, ajv.compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8'))));
}

export function compileSchemas() {
  compileOwn('ability');
  compileOwn('relation');
  compileOwn('prompt');
  // A value from an environment variable is always text.
  compileOwn('config', { coerceTypes: true });
  const ajv = newAjv();
  write('dialect', ajv, ajv.getSchema('https://json-schema.org/draft/2020-12/schema'));
}
