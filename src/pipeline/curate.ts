import type { ValidateFunction } from 'ajv';
import type { JsonObject } from '../diagnostics/json.js';
import { expectation } from '../diagnostics/schema-check.js';
import { compileSchema } from '../manifest/json-schema.js';
import type { Manifest } from '../manifest/manifest.js';
import type { Shape } from '../manifest/shape.js';
import { admittingMask } from '../manifest/tool.js';
import { getThreshold } from '../manifest/withheld.js';
import { forbid, reveals, type Access } from '../model/access.js';
import { REDACTED } from '../model/privacy/redacted.js';
import { money } from '../model/money.js';
import { isAtLeast } from '../model/privacy/classifier.js';
import { replaceTokensWithMask } from '../model/privacy/tokens.js';
import { pricingOf } from '../woocommerce/settings.js';
import type { Site } from '../wordpress/site.js';
import { PII_CAPABILITY } from '../wordpress/users.js';
import { ResultError } from './error-entry.js';
import { toUniqueKey, type Masker } from './mask.js';

const MAX_DEPTH = 64;

/** What becomes of the value under one key of an object, before it is copied. */
type Treat = (value: unknown, key: string, shape: Shape, holder: JsonObject) => unknown;

/** Compiled when a result first needs it. */
const maskedValidators = new WeakMap<Manifest, ValidateFunction | undefined>();

/** A masked copy of the result as plain JSON, without the keys that the schema does not declare. */
export function curate(manifest: Manifest, result: unknown, site: Site, access: Access, masker: Masker): JsonObject {
  const treat: Treat = (value, key, shape, holder) => {
    const dataClass = access.readLog?.getClassOfField(holder, key, value);
    const isPii = dataClass && isAtLeast(dataClass, getThreshold(manifest, key));
    if (isPii && !manifest.pii_fields.includes(key) && !reveals(access, key)) return REDACTED;
    return shape.isMoney ? asMoney(value, shape, site, holder.currency) : value;
  };
  const data = toJson(result, manifest.output.shape, 0, treat);
  if (access.refusal) throw access.refusal;
  check(manifest, data);
  const masked = masker.maskResult(data as JsonObject);
  // A number that is PII has become a text, which the advertised schema admits only under some keys.
  if (masker.redactedKeys.size > 0 && !manifest.output.validate(masked) && !fitsWithMask(manifest, masked))
    forbid(
      access,
      `This result holds PII that its output schema cannot mask. It needs the WordPress capability ${PII_CAPABILITY}, or the key in pii_fields.`,
    );
  return masked;
}

function asMoney(value: unknown, { types }: Shape, site: Site, currency: unknown): unknown {
  const isAmount =
    typeof value === 'number'
      ? Number.isFinite(value)
      : typeof value === 'string' && /^-?\d+(\.\d+)?(e[-+]?\d\d?)?$/i.test(value);
  if (!isAmount) return value;
  const amount = money(pricingOf(site), value as string | number, typeof currency === 'string' ? currency : undefined);
  return types.has('number') && !types.has('string') ? Number(amount) : amount;
}

/** A value that was withheld earlier is the mask already, which only the advertised schema admits. */
function fitsWithMask(manifest: Manifest, data: unknown): boolean {
  if (!JSON.stringify(data ?? null).includes(REDACTED)) return false;
  if (!maskedValidators.has(manifest))
    maskedValidators.set(manifest, compileSchema(admittingMask(manifest), 'output_schema').compiled?.validate);
  return maskedValidators.get(manifest)?.(data) === true;
}

function check(manifest: Manifest, data: unknown): void {
  const { validate } = manifest.output;
  const error = validate(data) ? undefined : validate.errors?.at(-1);
  if (!error || fitsWithMask(manifest, data)) return;
  // The path in the data can hold keys that are data themselves, so the log gets the path in the schema.
  throw new ResultError(
    `The result breaks output_schema at ${error.schemaPath}.`,
    `The result breaks output_schema: ${error.instancePath || 'the result'} ${expectation(error)}.`,
  );
}

function toJson(value: unknown, shape: Shape, depth: number, treat: Treat): unknown {
  if (typeof value === 'string') return replaceTokensWithMask(value);
  if (typeof value === 'boolean' || value === null) return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) && !shape.types.has('string') ? Number(value) : String(value);
  if (typeof value !== 'object') return undefined;
  if (depth > MAX_DEPTH) throw new ResultError(`The result is circular, or nested past ${MAX_DEPTH} levels.`);

  if (Array.isArray(value))
    return Array.from(value, (item, index) => toJson(item, shape.item(index), depth + 1, treat) ?? null);
  if (Buffer.isBuffer(value)) return value.toString();
  if (value instanceof Set) return toJson([...value], shape, depth + 1, treat);
  if (value instanceof Map) return toJson(Object.fromEntries(value), shape, depth + 1, treat);
  const source = value as JsonObject;
  if (typeof source.toJSON === 'function')
    return toJson((source.toJSON as () => unknown).call(source), shape, depth + 1, treat);

  const copy: JsonObject = {};
  for (const key of Object.keys(source)) {
    const childShape = key === '__proto__' ? undefined : shape.property(key);
    const child = childShape && toJson(treat(source[key], key, childShape, source), childShape, depth + 1, treat);
    const maskedKey = replaceTokensWithMask(key);
    if (child !== undefined) copy[maskedKey === key ? key : toUniqueKey(copy, maskedKey)] = child;
  }
  return copy;
}
