import { isObject, type JsonObject } from '../diagnostics/json.js';

export interface ShopPart {
  readonly shop: string;
  readonly result?: JsonObject;
  readonly error?: unknown;
}

const isPart = (part: unknown): part is ShopPart =>
  isObject(part) && typeof part.shop === 'string' && (isObject(part.result) || 'error' in part);

/** The parts of a hub's result. Undefined for any other. */
export const shopsIn = ({ shops }: JsonObject): ShopPart[] | undefined =>
  Array.isArray(shops) && shops.length > 0 && shops.every(isPart) ? shops : undefined;

export function describeFailure(failure: unknown): string {
  if (!isObject(failure)) return typeof failure === 'string' && failure !== '' ? failure : 'The call failed.';
  const { message, code } = failure;
  return `${describeFailure(message)}${typeof code === 'string' ? ` (${code})` : ''}`;
}
