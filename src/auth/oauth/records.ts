import { hash, randomBytes } from 'node:crypto';
import type { OAuthClientInformationFull } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { Records } from '../../state/store.js';

/** What a client asked for. */
export interface Asked {
  readonly clientId: string;
  readonly redirectUri: string;
  readonly codeChallenge: string;
  readonly clientState?: string;
}

interface Begun extends Asked {
  /** The digest of the cookie of the browser that was shown the consent page. */
  readonly browser: string;
  readonly clientName?: string;
}

/** While the person decides. */
export interface Pending extends Begun {
  readonly hasConsented: boolean;
  /** They have signed in, and are yet to confirm that the agent may see personal data. */
  readonly verified?: Verified;
  readonly setback?: Setback;
}

/** Why the last try gave no access. The person may try again. */
export interface Setback {
  readonly status: number;
  readonly message: string;
  /** The login of an account that signed in, and may not enter. */
  readonly account?: string;
  readonly isFromWordPress?: boolean;
}

/** How a client's request ended. */
export interface Outcome {
  readonly at: number;
  /** Absent if it was denied. */
  readonly grantId?: string;
}

export interface Verified {
  readonly grant: Grant;
  readonly login: string;
  readonly seesPii: boolean;
}

export interface Grant {
  readonly userId: number;
  readonly passwordId: string;
  readonly clientId: string;
  readonly clientName: string;
  readonly resource: string;
}

interface Code {
  readonly grant: Grant;
  readonly redirectUri: string;
  readonly codeChallenge: string;
}

/** The stored kinds. Codes, tokens and states are keyed by their digests. This is a stored format: only add to it. */
interface Kinds {
  'new-clients': OAuthClientInformationFull;
  clients: OAuthClientInformationFull;
  pending: Pending;
  /** Outlives `pending`, so that a late denial still finds its way to the client. */
  'sign-ins': Begun;
  /** These two are keyed by what the client asked. Whoever takes the first writes the second. */
  'open-requests': Record<string, never>;
  outcomes: Outcome;
  codes: Code;
  /** By the digest of the code that began it. */
  grants: Grant;
  'access-tokens': { readonly grantId: string; readonly expires: number };
  'refresh-tokens': { readonly grantId: string };
  /** Refresh tokens that were used, kept to notice a second use. One without `spentAt` has no grace. */
  'spent-tokens': { readonly grantId: string; readonly spentAt?: number };
}

export type OAuthRecords = <Kind extends keyof Kinds>(kind: Kind) => Records<Kinds[Kind]>;

export const DAY_SECONDS = 86_400;

export const newSecret = (): string => randomBytes(32).toString('base64url');

export const digestOf = (secret: string): string => hash('sha256', secret);
