import { AbilityError } from '../errors.js';
import type { Party } from '../wordpress/turns.js';

/** How many places each may hold for every one that is still free. One user on one ability gets three quarters. */
const SHARES = [
  { keyOf: ({ userId, slug }: Party) => `${userId} ${slug}`, perFree: 3, who: 'This account and tool have their' },
  { keyOf: ({ userId }: Party) => `${userId}`, perFree: 7, who: 'This account has its' },
  { keyOf: ({ slug }: Party) => slug, perFree: 7, who: 'This tool has its' },
] as const;

/** Counts a call until the returned function is called. It throws if the call would leave no room for others. */
export type OpenCall = (party: Party) => () => void;

export function limitOpenCalls(max: number): OpenCall {
  const held = new Map<string, number>();
  let free = max;

  function count(party: Party, change: number): void {
    free -= change;
    for (const { keyOf } of SHARES) {
      const key = keyOf(party);
      const total = (held.get(key) ?? 0) + change;
      if (total === 0) held.delete(key);
      else held.set(key, total);
    }
  }

  return (party) => {
    // A user's only call on a tool may go further, so that their flood on other tools does not shut it out.
    const allowance = held.has(SHARES[0].keyOf(party)) ? free : 2 * free;
    const spent = SHARES.find(({ keyOf, perFree }) => (held.get(keyOf(party)) ?? 0) >= perFree * allowance);
    if (spent) {
      const what = free === 0 ? 'The server is at its' : `${spent.who} share of the server's`;
      throw new AbilityError('database_unavailable', `${what} limit of ${max} open calls. Try again shortly.`);
    }
    count(party, 1);
    return () => count(party, -1);
  };
}
