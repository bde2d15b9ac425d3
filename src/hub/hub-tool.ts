// How a shop's tools and prompts look in the hub's lists.
import { isDeepStrictEqual } from 'node:util';
import type { Prompt } from '../manifest/prompt.js';
import { listOf, mapSchemas } from '../manifest/schema-walk.js';
import type { Tool } from '../manifest/tool.js';

export const SHOPS_LIST = { slug: 'flavor/shops-list', toolName: 'flavor-shops-list' } as const;

/** Short, and without the names, since every tool repeats it. */
const SHOP_ARGUMENT = { type: 'string', description: 'Name(s), comma-separated, or * for all.' };
const RESULT_POINTER = '#/properties/shops/items/properties/result';

export function whyNotInHub({ name, inputSchema }: Tool): string | undefined {
  if (name === SHOPS_LIST.toolName) return 'The hub has its own tool of this name.';
  return Object.hasOwn(inputSchema.properties, 'shop') ? 'It has its own "shop" input.' : undefined;
}

const movedUnderResult = (schema: object): unknown =>
  mapSchemas(schema, (one) =>
    typeof one.$ref === 'string' && /^#(\/|$)/.test(one.$ref)
      ? { ...one, $ref: RESULT_POINTER + one.$ref.slice(1) }
      : one,
  );

/** Shops with their own folders may have different tools of one name. Clients check results, so each must fit. */
export function hubToolOf(tool: Tool, namesakes: readonly Tool[]): Tool {
  const { inputSchema, outputSchema } = tool;
  const isAgreed = namesakes.every((other) => isDeepStrictEqual(other.outputSchema, outputSchema));
  const part = { shop: { type: 'string' }, result: isAgreed ? movedUnderResult(outputSchema) : {}, error: {} };
  const input = {
    ...inputSchema,
    properties: { shop: SHOP_ARGUMENT, ...inputSchema.properties },
    required: ['shop', ...listOf(Reflect.get(inputSchema, 'required'))],
  };
  return {
    ...tool,
    inputSchema: input,
    outputSchema: {
      type: 'object',
      properties: { shops: { type: 'array', items: { type: 'object', properties: part } } },
    },
  };
}

/** Every tool of the hub asks for a shop, so the agent must be told which. */
export function hubPromptOf(prompt: Prompt): Prompt {
  if (Object.hasOwn(prompt.arguments, 'shop')) return prompt;
  return {
    ...prompt,
    arguments: {
      ...prompt.arguments,
      shop: { description: `${SHOP_ARGUMENT.description} Default: all.`, required: false },
    },
    text: `${prompt.text.trimEnd()}\n\nSend "{shop}" as each tool's shop, or * if that is empty. Report each shop apart.`,
  };
}
