// The page for a request that has ended, whichever tab or browser it is opened in.
import type { Response } from 'express';
import { denialUrl } from './addresses.js';
import { pollUntil } from './outcome.js';
import { sendApproved, sendEnding } from './pages.js';
import type { OAuthParts } from './parts.js';
import type { Grant, Outcome } from './records.js';
import type { Shown } from './sign-in.js';

/** While a code is redeemed, there is a moment with neither the code nor its grant. */
const REDEEMING_MS = 300;

/** With no outcome, the sign-in has expired. */
export async function showOutcome(
  { recordsOf, passwords }: OAuthParts,
  response: Response,
  shown: Shown,
  outcome: Outcome | undefined,
): Promise<void> {
  const { site, addresses, asked } = shown;
  const grantId = outcome?.grantId;
  if (grantId === undefined) {
    const why = outcome ? 'This request was denied.' : 'This sign-in has expired.';
    return sendEnding(response, shown, why, denialUrl(addresses, asked, why));
  }
  const records = recordsOf(site);
  const findGrant = async (): Promise<Grant | undefined> =>
    (await records('codes').get(grantId))?.grant ?? records('grants').get(grantId);
  const grant = await pollUntil(Date.now() + REDEEMING_MS, findGrant);
  sendApproved(response, shown, Boolean(grant && (await passwords.resume(site, grant.userId, grant.passwordId))));
}
