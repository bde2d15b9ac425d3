// Some clients cannot leave a number out, and send 0 for each. A call's arguments go in, and come out without such zeros.
import { isObject, pointerToPath, type JsonObject } from '../diagnostics/json.js';
import { relaxed } from './input.js';
import type { Manifest } from './manifest.js';

export interface WithoutZeros {
  readonly args: unknown;
  readonly notice?: string;
}

/** Whether the result may have a text under `notice`. */
function takesNotice({ output_schema: schema, output: { shape } }: Manifest): boolean {
  if (shape.keys.includes('notice')) return shape.property('notice')?.types.has('string') === true;
  return schema.additionalProperties === undefined || schema.additionalProperties === true;
}

/**
 * One 0 can be meant, as in `max_total: 0`. So they are all kept, unless the schema refuses one of them, which shows that the
 * client fills them in. A tool that could not say so refuses the call.
 */
export function withoutFilledZeros(manifest: Manifest, given: unknown): WithoutZeros {
  if (!isObject(given) || !Object.values(given).some((value) => value === 0 || value === '0')) return { args: given };
  const { shape, validate } = manifest.input;
  const read = relaxed(manifest, given);
  const zeros = Object.keys(given).filter((key) => (given[key] === 0 || read[key] === 0) && !shape.required.has(key));
  const error = validate(read) ? undefined : validate.errors?.at(-1);
  const [refused = ''] = pointerToPath(error?.instancePath ?? '');
  if (!zeros.includes(String(refused)) || !takesNotice(manifest)) return { args: given };
  return {
    args: Object.fromEntries(Object.entries(given).filter(([key]) => !zeros.includes(key))),
    notice: `${refused} cannot be 0, so each 0 was taken as not sent: ${zeros.join(', ')}. If you mean one of them, send it without the others.`,
  };
}

export const withNotice = (data: JsonObject, notice: string | undefined): JsonObject =>
  notice === undefined
    ? data
    : { ...data, notice: typeof data.notice === 'string' ? `${notice} ${data.notice}` : notice };
