import { randomUUID } from 'node:crypto';
import { errorEntry } from '../pipeline/error-entry.js';
import { failureOf, isForCaller, type Failure, type Outcome } from '../pipeline/outcome.js';
import type { Call } from '../pipeline/pipeline.js';
import type { Member } from './member.js';

/** What one shop made of a hub call. */
export interface Part {
  readonly shop: string;
  readonly outcome: Outcome;
}

/** Room for a part's own keys, with the longest name. */
const FRAME_BYTES = 100;
const NOT_OFFERED: Failure = { code: 'not_found', status: 404, message: 'This shop does not offer the tool.' };
const CROWDED_OUT: Failure = {
  code: 'internal_error',
  status: 500,
  message: 'The result is too large beside the others: ask for fewer rows or fewer shops.',
};

export const shareOf = (maxBytes: number, shops: number): number =>
  Math.max(Math.floor(maxBytes / shops) - FRAME_BYTES, 0);

/** A whole call in one shop. A shop that was not named is passed over if it turns out not to offer the tool. */
export async function askMember(member: Member, call: Omit<Call, 'caller'>, isNamed: boolean): Promise<Part[]> {
  const {
    name: shop,
    shop: { pipeline, log },
  } = member;
  try {
    const caller = await member.signIn();
    const isOffered = member.offered().some(({ tool }) => tool.name === call.toolName);
    if (!isOffered && !isNamed) return [];
    if (!member.mayOffer(call.toolName)) return [{ shop, outcome: { kind: 'failure', failure: NOT_OFFERED } }];
    return [{ shop, outcome: await pipeline.call({ ...call, caller }) }];
  } catch (error) {
    const requestId = randomUUID();
    if (!isForCaller(error)) log.note(errorEntry(error, { request_id: requestId }));
    return [{ shop, outcome: { kind: 'failure', failure: failureOf(error, requestId) } }];
  }
}

const shown = ({ shop, outcome }: Part): object =>
  outcome.kind === 'result'
    ? { shop, result: outcome.data }
    : { shop, error: outcome.kind === 'failure' ? outcome.failure : NOT_OFFERED };

const bytesOf = (value: object): number => Buffer.byteLength(JSON.stringify(value));

/** The largest results give way until the rest fit, so that one shop's size costs only its own part. */
export function withinLimit(parts: readonly Part[], maxBytes: number): object[] {
  const sized = parts.map((part) => ({ shop: part.shop, entry: shown(part), bytes: bytesOf(shown(part)) }));
  let excess = sized.reduce((sum, { bytes }) => sum + bytes + 1, bytesOf({ shops: [] }) - 1) - maxBytes;
  for (const part of sized.toSorted((a, b) => b.bytes - a.bytes)) {
    const refusal = { shop: part.shop, error: CROWDED_OUT };
    if (excess <= 0 || bytesOf(refusal) >= part.bytes) break;
    excess -= part.bytes - bytesOf(refusal);
    part.entry = refusal;
  }
  return sized.map(({ entry }) => entry);
}
