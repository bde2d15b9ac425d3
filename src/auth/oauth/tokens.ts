import { hash } from 'node:crypto';
import { InvalidGrantError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthClientInformationFull as Client, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { Site } from '../../wordpress/site.js';
import type { BearerCheck } from '../auth.js';
import { Refusal } from '../refusal.js';
import { keepClient } from './clients.js';
import type { OAuthParts } from './parts.js';
import { DAY_SECONDS, digestOf, newSecret, type Grant } from './records.js';

export interface Issued {
  readonly tokens: OAuthTokens;
  /** To be called once the answer has left. */
  readonly afterwards?: () => Promise<unknown>;
}

export interface CodeProof {
  readonly code: string;
  readonly verifier: string;
  readonly redirectUri?: string;
}

/** What one client can do with its grants. */
export interface Grants {
  redeem(proof: CodeProof): Promise<Issued>;
  refresh(token: string): Promise<Issued>;
  revoke(token: string): Promise<void>;
}

const invalidGrant = (): InvalidGrantError =>
  new InvalidGrantError('The grant is unknown, used, expired or revoked. Sign in again.');

export function grantsOf(
  client: Client,
  site: Site,
  { settings, addresses, recordsOf, passwords }: OAuthParts,
): Grants {
  const { access_token_seconds: accessSeconds, refresh_grace_seconds: graceSeconds } = settings.oauth;
  const grantSeconds = settings.oauth.refresh_token_days * DAY_SECONDS;
  const records = recordsOf(site);
  const [grants, live, spent] = [records('grants'), records('refresh-tokens'), records('spent-tokens')];

  async function issue(grantId: string): Promise<OAuthTokens> {
    const [access, refresh] = [newSecret(), newSecret()];
    const expires = Date.now() + accessSeconds * 1000;
    await records('access-tokens').set(digestOf(access), { grantId, expires }, accessSeconds);
    await live.set(digestOf(refresh), { grantId }, grantSeconds);
    await keepClient(records, client);
    return { access_token: access, token_type: 'Bearer', expires_in: accessSeconds, refresh_token: refresh };
  }

  const isLive = async (grant: Grant | undefined): Promise<boolean> =>
    grant?.clientId === client.client_id &&
    grant.resource === addresses.resource &&
    Boolean(await passwords.resume(site, grant.userId, grant.passwordId));

  /** Clients refresh in parallel. After the grace, either the client or a thief has the newer token, with no telling which. */
  async function findWithinGrace(key: string): Promise<{ readonly grantId: string } | undefined> {
    const found = await spent.get(key);
    if (!found) return undefined;
    const isInTime = Date.now() < (found.spentAt ?? 0) + graceSeconds * 1000;
    if (isInTime && (await grants.get(found.grantId))?.clientId === client.client_id) return found;
    await grants.take(found.grantId);
    return undefined;
  }

  return {
    async redeem({ code, verifier, redirectUri }) {
      const grantId = digestOf(code);
      const found = await records('codes').get(grantId);
      // A code that comes a second time may have been stolen, so what it gave is taken back.
      if (!found) await grants.take(grantId);
      const isProven =
        found?.codeChallenge === hash('sha256', verifier, 'base64url') &&
        (redirectUri ?? found.redirectUri) === found.redirectUri;
      if (!isProven || !(await isLive(found.grant))) throw invalidGrant();
      const tokens = await issue(grantId);
      if (!(await records('codes').take(grantId))) throw invalidGrant();
      await grants.set(grantId, found.grant, grantSeconds);
      return { tokens };
    },

    /** The old token stays live until the new one has left, so that a full disk or a crash costs only this attempt. */
    async refresh(token) {
      const key = digestOf(token);
      const current = await live.get(key);
      const { grantId } = current ?? (await findWithinGrace(key)) ?? {};
      if (!grantId || !(await isLive(await grants.get(grantId)))) throw invalidGrant();
      const tokens = await issue(grantId);
      if (current) await spent.set(key, { grantId, spentAt: Date.now() }, grantSeconds);
      if (!(await grants.renew(grantId, grantSeconds))) throw invalidGrant();
      return { tokens, afterwards: () => live.take(key) };
    },

    async revoke(token) {
      const key = digestOf(token);
      const found = (await records('access-tokens').get(key)) ?? (await live.get(key)) ?? (await spent.get(key));
      if (found && (await grants.get(found.grantId))?.clientId === client.client_id) await grants.take(found.grantId);
    },
  };
}

export function createBearerCheck({ addresses, site: currentSite, recordsOf, passwords }: OAuthParts): BearerCheck {
  return async (token) => {
    const site = await currentSite();
    const records = recordsOf(site);
    const access = await records('access-tokens').get(digestOf(token));
    const grant = access && access.expires > Date.now() ? await records('grants').get(access.grantId) : undefined;
    const caller =
      grant?.resource === addresses.resource ? await passwords.resume(site, grant.userId, grant.passwordId) : undefined;
    if (!grant || !caller) throw new Refusal(401, 'invalid_token', 'The access token is unknown, expired or revoked.');
    return { ...caller, client: { id: grant.clientId, name: grant.clientName } };
  };
}
