import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../diagnostics/json.js';
import type { Tool } from '../manifest/tool.js';
import { failureOf } from '../pipeline/outcome.js';
import { currencyOf } from '../woocommerce/settings.js';
import { SHOPS_LIST } from './hub-tool.js';
import type { Member } from './member.js';

const text = { type: ['string', 'null'] };
const properties = {
  name: { type: 'string' },
  url: text,
  currency: text,
  timezone: text,
  answers: { type: 'boolean' },
  reason: text,
};

export const SHOPS_LIST_TOOL: Tool = {
  name: SHOPS_LIST.toolName,
  title: 'Shops',
  description: 'The names that the other tools take as shop. Each shop answers in its own currency and time zone.',
  inputSchema: { type: 'object', properties: {} },
  outputSchema: { type: 'object', properties: { shops: { type: 'array', items: { type: 'object', properties } } } },
  annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false, readOnlyHint: true },
};

export async function describeMember(member: Member): Promise<JsonObject> {
  const { name } = member;
  try {
    const { site } = await member.signIn();
    const currency = site.hasPlugin('woocommerce') ? currencyOf(site) : null;
    return { name, url: site.url, currency, timezone: site.timezone, answers: true };
  } catch (error) {
    const reason = failureOf(error, randomUUID()).message;
    return { name, url: null, currency: null, timezone: null, answers: false, reason };
  }
}
