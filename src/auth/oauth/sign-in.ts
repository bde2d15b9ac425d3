// One person's sign-in, from the consent page to the code, as it is kept between their browser's requests.
import { createHmac } from 'node:crypto';
import type { Request, Response } from 'express';
import type { Site } from '../../wordpress/site.js';
import type { Addresses } from './addresses.js';
import { findClient, nameOf } from './clients.js';
import { openRequest, outcomeOf, pollUntil, settle } from './outcome.js';
import type { OAuthParts } from './parts.js';
import { DAY_SECONDS, digestOf, newSecret, type Asked, type Outcome, type Pending, type Verified } from './records.js';

const COOKIE = 'flavor_consent';
const COOKIES = new RegExp(`(?:^|; *)(${COOKIE}\\w*)=([\\w-]{43})`, 'g');
const PENDING_SECONDS = 900;
const CODE_SECONDS = 120;
/** How long a client may take to redeem its code before we think that the code never reached it. */
const REDEEMING_MS = 3000;

/** What every page of a sign-in shows. */
export interface Shown {
  readonly site: Site;
  readonly addresses: Addresses;
  readonly asked: Asked;
  readonly clientName: string;
}

export interface SignIn extends Shown {
  readonly state: string;
  /** Absent once it has ended or expired. One that has expired can still be denied. */
  readonly pending?: Pending;
  readonly outcome?: Outcome;
  update(change: Partial<Pending>): Promise<void>;
  /** False if the request had been approved. */
  deny(): Promise<boolean>;
  /** Gives the code, unless the request had ended. */
  approve(verified: Verified): Promise<string | undefined>;
  /**
   * For a second click, which may have cancelled the first one's redirect. A code that is redeemed twice ends its
   * grant, so it is given again only if the client has had its time and has not come.
   */
  undeliveredCode(): Promise<string | undefined>;
}

const cookiesOf = (request: Request): { name: string; secret: string }[] =>
  [...(request.headers.cookie ?? '').matchAll(COOKIES)].map(([, name = '', secret = '']) => ({ name, secret }));

/** Gives the state. Two sign-ins that begin at once each set a cookie of their own, and later ones reuse the first. */
export async function beginSignIn(
  parts: OAuthParts,
  { site, asked, clientName }: Shown,
  response: Response,
): Promise<string> {
  const state = newSecret();
  const [{ name, secret } = { name: `${COOKIE}_${digestOf(state).slice(0, 8)}`, secret: newSecret() }] = cookiesOf(
    response.req,
  );
  const records = parts.recordsOf(site);
  const begun = { ...asked, clientName, browser: digestOf(secret) };
  await openRequest(records, asked);
  await records('sign-ins').set(digestOf(state), begun, DAY_SECONDS);
  await records('pending').set(digestOf(state), { ...begun, hasConsented: false }, PENDING_SECONDS);
  const secure = parts.addresses.issuer.startsWith('https:');
  response.cookie(name, secret, { httpOnly: true, sameSite: 'lax', secure, path: parts.addresses.path });
  return state;
}

/** A state counts only in the browser that it was made for. */
export async function findSignIn(parts: OAuthParts, request: Request, state: string): Promise<SignIn | undefined> {
  const site = await parts.lastKnownSite();
  const [records, key] = [parts.recordsOf(site), digestOf(state)];
  const pending = await records('pending').get(key);
  const begun = pending ?? (await records('sign-ins').get(key));
  const cookie = cookiesOf(request).find(({ secret }) => digestOf(secret) === begun?.browser);
  if (!begun || !cookie) return undefined;

  const { clientId, redirectUri, codeChallenge, clientState } = begun;
  const asked = { clientId, redirectUri, codeChallenge, clientState };
  const client = begun.clientName === undefined ? await findClient(records, clientId) : undefined;
  // Worked out, since a code may not be stored. Only this browser has the cookie.
  const code = createHmac('sha256', cookie.secret).update(state).digest('base64url');
  const grantId = digestOf(code);
  // An earlier release kept no outcome, and its grant tells of one.
  const outcome = (await outcomeOf(records, asked)) ?? ((await records('grants').get(grantId)) && { at: 0, grantId });

  async function end(decide: () => Promise<Outcome>): ReturnType<typeof settle> {
    const settled = outcome ? { outcome, isOwn: false } : await settle(records, asked, decide);
    await records('pending').take(key);
    return settled;
  }

  return {
    state,
    site,
    addresses: parts.addresses,
    asked,
    pending: outcome ? undefined : pending,
    outcome,
    clientName: begun.clientName ?? (client ? nameOf(client) : clientId),
    async update(change) {
      if (pending) await records('pending').set(key, { ...pending, ...change }, PENDING_SECONDS);
    },
    deny: async () => (await end(async () => ({ at: Date.now() }))).outcome.grantId === undefined,
    async approve({ grant }) {
      const { isOwn } = await end(async () => {
        await records('codes').set(grantId, { grant, redirectUri, codeChallenge }, CODE_SECONDS);
        return { at: Date.now(), grantId };
      });
      return isOwn ? code : undefined;
    },
    async undeliveredCode() {
      const approved = await outcomeOf(records, asked);
      if (approved?.grantId !== grantId) return undefined;
      const isGone = async (): Promise<true | undefined> => ((await records('codes').get(grantId)) ? undefined : true);
      return (await pollUntil(approved.at + REDEEMING_MS, isGone)) ? undefined : code;
    },
  };
}
