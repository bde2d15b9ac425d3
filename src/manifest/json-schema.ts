import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Path, Problem } from '../diagnostics/diagnostic.js';
import { pointerToPath, type JsonObject } from '../diagnostics/json.js';
import { errorsAgainst, expectation } from '../diagnostics/schema-check.js';
import { messageOf } from '../errors.js';
import type { CompiledSchema } from './manifest.js';
import { allSchemas, entriesIn, resolveRef } from './schema-walk.js';
import { shapeOf } from './shape.js';

/** They check nothing. Each tells the engine how to read or show a value. */
export const OWN_FORMATS = ['money', 'period', 'commas'];

const DIALECT = 'https://json-schema.org/draft/2020-12/schema';

export type SchemaKey = 'input_schema' | 'output_schema';

export interface Compilation {
  readonly compiled?: CompiledSchema;
  readonly problems: readonly Problem[];
}

/** An Ajv keeps all that it compiles, so each schema has its own, which goes with it on a reload. */
function newAjv(key: SchemaKey): Ajv2020 {
  const ajv = new Ajv2020({
    strict: false,
    logger: false,
    validateSchema: false,
    code: { optimize: false },
    meta: false,
    useDefaults: key === 'input_schema',
  });
  formats.default(ajv, { keywords: false });
  return ajv;
}

/** For a schema that is known to be sound. Compiling those of all the built-ins would take a tenth of the start. */
export function compileOnUse(schema: JsonObject, key: SchemaKey): Compilation {
  let validate: CompiledSchema['validate'] | undefined;
  const compiled = {
    shape: shapeOf(schema),
    get validate() {
      return (validate ??= newAjv(key).compile(schema));
    },
  };
  return { compiled, problems: [] };
}

export function compileSchema(schema: JsonObject, key: SchemaKey): Compilation {
  const problem = (path: Path, message: string, fix = 'Write it as JSON Schema 2020-12.'): Problem => ({
    rule: 'invalid-schema',
    path: [key, ...path],
    message,
    fix,
  });
  // One mistake fails several branches of the meta-schema; the first says it best.
  const errors = errorsAgainst('dialect', schema);
  const malformed = errors
    .filter((error, index) => errors.findIndex(({ instancePath }) => instancePath === error.instancePath) === index)
    .map((error) => {
      const path = pointerToPath(error.instancePath);
      return problem(path, `"${path.slice(-2).join('.')}" ${expectation(error)}.`);
    });
  const problems = [...malformed, ...unusableParts(schema, problem)];
  if (problems.length > 0) return { problems };

  try {
    const ajv = newAjv(key);
    const validate = ajv.addSchema(schema, 'root').getSchema('root') as CompiledSchema['validate'];
    return { compiled: { validate, shape: shapeOf(schema) }, problems: brokenDefaults(ajv, schema, key) };
  } catch (error) {
    return { problems: [problem([], `The schema does not compile: ${messageOf(error)}.`)] };
  }
}

function unusableParts(root: JsonObject, problem: (path: Path, message: string, fix: string) => Problem): Problem[] {
  return allSchemas(root).flatMap(({ schema, path }) => {
    const problems: Problem[] = [];
    const add = (keyword: string, message: string, fix: string): number =>
      problems.push(problem([...path, keyword], message, fix));
    if (typeof schema.$ref === 'string' && !resolveRef(root, schema.$ref)) {
      add(
        '$ref',
        'This $ref points at nothing in the same schema, and nothing is ever fetched.',
        'Put the target under $defs, and refer to it as "#/$defs/name".',
      );
    }
    if (typeof schema.$schema === 'string' && !schema.$schema.startsWith(DIALECT)) {
      add('$schema', 'Only JSON Schema 2020-12 is supported.', 'Remove $schema.');
    }
    // These would let the validator and the curating step read one schema in two ways.
    for (const keyword of ['$async', '$dynamicRef', ...(path.length > 0 ? ['$id'] : [])]) {
      if (keyword in schema) add(keyword, `${keyword} is not supported here.`, 'Remove it, or use a plain $ref.');
    }
    if (![schema.pattern ?? '', ...entriesIn(schema.patternProperties).map(([source]) => source)].every(isPattern)) {
      add('pattern', 'This is not a valid regular expression.', 'Write it as JavaScript reads it with the u flag.');
    }
    return problems;
  });
}

function isPattern(source: unknown): boolean {
  try {
    return typeof source !== 'string' || Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

function brokenDefaults(ajv: Ajv2020, root: JsonObject, key: SchemaKey): Problem[] {
  return allSchemas(root).flatMap(({ schema, path }) => {
    if (!('default' in schema)) return [];
    const pointer = path
      .map((step) => `/${encodeURIComponent(String(step).replaceAll('~', '~0').replaceAll('/', '~1'))}`)
      .join('');
    const validate = ajv.getSchema(`root#${pointer}`);
    const error = validate?.(structuredClone(schema.default)) === false ? validate.errors?.[0] : undefined;
    if (!error) return [];
    const message = `The default breaks its own schema: it ${expectation(error)}.`;
    return {
      rule: 'invalid-default',
      path: [key, ...path, 'default'],
      message,
      fix: 'Change the default or the schema.',
    };
  });
}
