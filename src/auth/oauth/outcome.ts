// A client's request ends once, as approved or denied. Back, a reload or a second tab begins another sign-in for the
// same request, so the outcome is kept by what the client asked, and not by the sign-in.
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_SECONDS, digestOf, type Asked, type OAuthRecords, type Outcome } from './records.js';

const POLL_MS = 50;
/** How long the request that won may take to write the outcome down. */
const WRITING_MS = 3000;

const keyOf = ({ clientId, redirectUri, codeChallenge, clientState }: Asked): string =>
  digestOf(JSON.stringify([clientId, redirectUri, codeChallenge, clientState]));

export const outcomeOf = (records: OAuthRecords, asked: Asked): Promise<Outcome | undefined> =>
  records('outcomes').get(keyOf(asked));

export const openRequest = (records: OAuthRecords, asked: Asked): Promise<void> =>
  records('open-requests').set(keyOf(asked), {}, DAY_SECONDS);

/** Gives `look`'s first answer, or undefined at the deadline. */
export async function pollUntil<T>(deadline: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  for (; ; await sleep(POLL_MS)) {
    const found = await look();
    if (found !== undefined || Date.now() >= deadline) return found;
  }
}

/** Of several at once, one runs `decide`. Each gets the outcome that stands, and whether it is their own. */
export async function settle(
  records: OAuthRecords,
  asked: Asked,
  decide: () => Promise<Outcome>,
): Promise<{ readonly outcome: Outcome; readonly isOwn: boolean }> {
  const hasWon = (await records('open-requests').take(keyOf(asked))) !== undefined;
  const earlier = await pollUntil(hasWon ? 0 : Date.now() + WRITING_MS, () => outcomeOf(records, asked));
  if (earlier) return { outcome: earlier, isOwn: false };
  // With no outcome by now, the winner's store failed, or an earlier release began this sign-in.
  const outcome = await decide();
  await records('outcomes').set(keyOf(asked), outcome, DAY_SECONDS);
  return { outcome, isOwn: true };
}
