import { didYouMean } from '../diagnostics/diagnostic.js';
import { isDeeperThan, isObject, pointerToPath, tryParseJson, type JsonObject } from '../diagnostics/json.js';
import { expectation } from '../diagnostics/schema-check.js';
import { AbilityError } from '../errors.js';
import type { Manifest } from './manifest.js';
import { listOf } from './schema-walk.js';
import type { Shape } from './shape.js';

const MAX_NESTING = 32;

const invalid = (message: string): AbilityError => new AbilityError('invalid_input', message);

type Inputs = Pick<Manifest, 'input' | 'input_schema'>;

/** A copy of the arguments in the forms that the schema asks for. Their names are checked, and their values are not yet. */
export function relaxed({ input: { shape }, input_schema: schema }: Inputs, given: unknown): JsonObject {
  const args = given ?? {};
  if (!isObject(args)) throw invalid('The arguments must be a JSON object.');
  if (isDeeperThan(args, MAX_NESTING))
    throw invalid(`The arguments are nested past the limit of ${MAX_NESTING} levels.`);
  // A root that lists nothing takes nothing, unless it says otherwise.
  const [first] =
    shape.keys.length === 0 && !schema.additionalProperties && !schema.patternProperties ? Object.keys(args) : [];
  if (first !== undefined) throw unknownArgument('', first, shape);

  return relax(args, shape, '') as JsonObject;
}

/** A checked copy of the arguments with defaults filled in. No message repeats a value. */
export function checkInput(manifest: Inputs, given: unknown): JsonObject {
  const { validate } = manifest.input;
  const input = relaxed(manifest, given);
  const error = validate(input) ? undefined : validate.errors?.at(-1);
  if (!error) return input;
  const path = pointerToPath(error.instancePath);
  const { missingProperty }: JsonObject = error.params;
  if (typeof missingProperty === 'string') throw invalid(`${[...path, missingProperty].join('.')} is required.`);
  throw invalid(`${path.join('.').slice(0, 200) || 'The input'} ${expectation(error)}.`);
}

function unknownArgument(prefix: string, key: string, { keys }: Shape): AbilityError {
  const known =
    keys.length > 0 ? `${didYouMean(key, keys, prefix)} The arguments are: ${keys.join(', ')}.` : ' Send none.';
  return invalid(`Unknown argument "${prefix}${key.slice(0, 64)}".${known}`);
}

const says = ({ schemas }: Shape, test: (schema: JsonObject) => unknown): boolean =>
  schemas.some(({ schema }) => test(schema));

const choicesOf = ({ schemas }: Shape): unknown[] => schemas.flatMap(({ schema }) => listOf(schema.enum));

function refusesBlank(shape: Shape): boolean {
  const choices = choicesOf(shape);
  if (choices.length > 0) return !choices.includes('');
  const refusesText = shape.types.size > 0 && !shape.types.has('string');
  const failsPattern = ({ pattern }: JsonObject): boolean =>
    typeof pattern === 'string' && !new RegExp(pattern, 'u').test('');
  return (
    refusesText ||
    says(
      shape,
      (schema) =>
        Number(schema.minLength) > 0 ||
        /^(date|time|email|uri|uuid)/.test(String(schema.format)) ||
        failsPattern(schema),
    )
  );
}

/** How a model leaves an argument out, if the schema has no use for that value. */
const isLeftOut = (value: unknown, shape: Shape): boolean =>
  value === null ? !shape.types.has('null') : typeof value === 'string' && value.trim() === '' && refusesBlank(shape);

/** Its format or its description tells that a text is a comma-separated list. */
const wantsCommas = (shape: Shape): boolean =>
  shape.types.has('string') &&
  !shape.types.has('array') &&
  says(shape, ({ format, description }) => format === 'commas' || /comma/i.test(String(description)));

/**
 * Forgives what models do, where it has one plain meaning: "2" for 2, 1234 for "1234", "DESC" for "desc", a list as JSON
 * text, and so on. Ajv's own coercion goes further, and would turn null or false into 0.
 */
function relax(given: unknown, shape: Shape, prefix: string): unknown {
  const { types } = shape;
  const wantsList = wantsCommas(shape) || (types.has('array') && !types.has('string'));
  const parsed = wantsList && typeof given === 'string' ? tryParseJson(given) : undefined;
  const value = Array.isArray(parsed) && !isDeeperThan(parsed, MAX_NESTING) ? parsed : given;
  if (Array.isArray(value)) {
    if (wantsCommas(shape) && value.every((item) => ['string', 'number'].includes(typeof item))) return value.join(',');
    return value.map((item, index) => relax(item, shape.item(index), `${prefix}${index}.`));
  }
  if (isObject(value)) {
    const entries = Object.entries(value).flatMap(([key, child]) => {
      const childShape = shape.property(key);
      if (!childShape || key === '__proto__') throw unknownArgument(prefix, key, shape);
      const read = relax(child, childShape, `${prefix}${key}.`);
      return !shape.required.has(key) && shape.keys.includes(key) && isLeftOut(read, childShape) ? [] : [[key, read]];
    });
    return Object.fromEntries(entries);
  }
  if (typeof value === 'number')
    return types.has('string') && !types.has('number') && !types.has('integer') ? String(value) : value;
  return typeof value === 'string' ? relaxText(value, shape) : value;
}

function relaxText(text: string, shape: Shape): unknown {
  const { types } = shape;
  const [choice, another] = choicesOf(shape).filter(
    (one) => typeof one === 'string' && one.toLowerCase() === text.toLowerCase(),
  );
  if (choice !== undefined && another === undefined) return choice;
  if (types.has('string')) return text;
  if (types.has('boolean') && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const isNumber = /^-?\d+(\.\d+)?$/.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
  return isNumber && (types.has('integer') || types.has('number')) ? Number(text) : text;
}
