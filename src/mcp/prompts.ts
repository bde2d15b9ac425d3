// The prompts that a caller is offered go in, and the answers to `prompts/list` and `prompts/get` come out.
import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import { fillIn, type Prompt } from '../manifest/prompt.js';
import { INVALID_PARAMS, ProtocolError } from './tools.js';

const listed = ({ name, label, description, arguments: declared }: Prompt): object => ({
  name,
  title: label,
  description,
  arguments: Object.entries(declared).map(([key, argument]) => ({ name: key, ...argument })),
});

function get(offered: readonly Prompt[], params: unknown): JsonObject {
  const prompt = offered.find(({ name }) => name === valueAt(params, ['name']));
  if (!prompt) throw new ProtocolError(INVALID_PARAMS, 'No such prompt is offered to this account.');
  const given = valueAt(params, ['arguments']) ?? {};
  if (!isObject(given) || Object.values(given).some((value) => typeof value !== 'string'))
    throw new ProtocolError(INVALID_PARAMS, "A prompt's arguments are an object of texts.");
  try {
    const text = fillIn(prompt, given as Record<string, string>);
    return { description: prompt.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
  } catch (error) {
    throw error instanceof AbilityError ? new ProtocolError(INVALID_PARAMS, error.message) : error;
  }
}

/** By method. */
export const PROMPT_METHODS: ReadonlyMap<string, typeof get> = new Map([
  ['prompts/list', (offered) => ({ prompts: offered.map(listed) })],
  ['prompts/get', get],
]);
