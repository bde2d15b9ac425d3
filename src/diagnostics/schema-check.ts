import { createRequire } from 'node:module';
import type { ErrorObject, ValidateFunction } from 'ajv/dist/2020.js';
import { didYouMean, type Problem } from './diagnostic.js';
import { isObject, pointerToPath, valueAt, type JsonObject } from './json.js';

const require = createRequire(import.meta.url);

/** Checks data with a validator that scripts/compile-schemas.js made. */
export function errorsAgainst(
  name: 'ability' | 'config' | 'relation' | 'prompt' | 'dialect',
  data: unknown,
): ErrorObject[] {
  const validate = require(`../../dist/validators/${name}.cjs`) as ValidateFunction;
  return validate(data) ? [] : (validate.errors ?? []);
}

/** Checks data against a file of `schemas/`, filling in its defaults. No problem quotes a value. */
export const checkKeys = (name: 'ability' | 'config' | 'relation' | 'prompt', data: unknown): Problem[] =>
  errorsAgainst(name, data).map(toProblem);

/** What Ajv wanted, as the end of a sentence whose subject is the value. */
export function expectation(error: ErrorObject): string {
  const params: JsonObject = error.params;
  if (Array.isArray(params.allowedValues)) return `must be one of: ${params.allowedValues.join(', ')}`;
  if (error.keyword === 'const') return `must be ${JSON.stringify(params.allowedValue)}`;
  if (error.keyword === 'minLength' && params.limit === 1) return 'must not be empty';
  if (params.format === 'date') return 'must be a real calendar day, written YYYY-MM-DD';
  if (error.keyword === 'type') return `must be of type ${[params.type].flat().join(' or ')}`;
  return error.message ?? 'is not valid';
}

function toProblem(error: ErrorObject): Problem {
  const path = pointerToPath(error.instancePath);
  const params: JsonObject = error.params;
  const describe = (...steps: string[]): string | undefined => {
    const description = valueAt(error.parentSchema, [...steps, 'description']);
    return typeof description === 'string' ? description : undefined;
  };

  if (typeof params.additionalProperty === 'string') {
    const properties = valueAt(error.parentSchema, ['properties']);
    const known = Object.keys(isObject(properties) ? properties : {});
    const full = [...path, params.additionalProperty];
    const message = `Unknown key "${full.join('.')}".${didYouMean(params.additionalProperty, known)}`;
    return {
      rule: 'unknown-key',
      path: full,
      message,
      fix: `Rename or remove it. The keys here are: ${known.join(', ')}.`,
    };
  }
  if (typeof params.missingProperty === 'string') {
    const message = `The key "${[...path, params.missingProperty].join('.')}" is missing.`;
    const fix = `Add it. ${describe('properties', params.missingProperty) ?? ''}`.trim();
    return { rule: 'missing-key', path, message, fix };
  }
  const subject = path.length > 0 ? `"${path.join('.')}"` : 'The document';
  return { rule: 'invalid-value', path, message: `${subject} ${expectation(error)}.`, fix: describe() ?? 'Change it.' };
}
