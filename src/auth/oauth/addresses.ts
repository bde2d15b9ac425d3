import { randomUUID } from 'node:crypto';
import type { Site } from '../../wordpress/site.js';
import type { Asked } from './records.js';

const OAUTH_PATH = '/wp-json/flavor/oauth';

/** Where an endpoint is, and what it opens. */
export interface Door {
  /** Empty, or `/shops/NAME`. */
  readonly base: string;
  readonly endpointPath: string;
  readonly isHub: boolean;
}

export interface Addresses {
  /** The issuer's. */
  readonly path: string;
  readonly isHub: boolean;
  readonly issuer: string;
  /** The MCP endpoint: the one audience of every token. */
  readonly resource: string;
  readonly resourceMetadata: string;
}

export function addressesOf(publicUrl: string, { base, endpointPath, isHub }: Door): Addresses {
  const { origin } = new URL(publicUrl);
  return {
    path: base + OAUTH_PATH,
    isHub,
    issuer: origin + base + OAUTH_PATH,
    resource: origin + endpointPath,
    resourceMetadata: `${origin}/.well-known/oauth-protected-resource${endpointPath}`,
  };
}

export const isOurResource = ({ resource }: Addresses, asked: string): boolean =>
  asked === '' || (URL.canParse(asked) && new URL(asked).href.replace(/\/$/, '') === resource);

/** Every answer names us, so that a client with several servers cannot be led to mix them up (RFC 9207). */
export function answerUrl(
  { issuer }: Addresses,
  { redirectUri, clientState }: Asked,
  answer: Record<string, string>,
): string {
  const url = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...answer, iss: issuer, ...(clientState && { state: clientState }) }))
    url.searchParams.set(name, value);
  return url.href;
}

export const denialUrl = (addresses: Addresses, asked: Asked, why: string): string =>
  answerUrl(addresses, asked, { error: 'access_denied', error_description: why });

export const signInPath = ({ path }: Addresses, state: string): string =>
  `${path}/sign-in?state=${encodeURIComponent(state)}`;

export const wordpressPage = ({ wordpressUrl }: Site, page: string): string =>
  `${wordpressUrl.replace(/\/$/, '')}/${page}`;

/** Why WordPress may not send a person back to us. */
export const whyCallbackFails = (publicUrl: string): string | undefined =>
  publicUrl.startsWith('http:')
    ? `This server's address, ${new URL(publicUrl).origin}, is not https. WordPress then ends on an error instead of sending you back, unless its environment type is "local", or it is 7.0 or later and the host is 127.0.0.1 or [::1].`
    : undefined;

/** WordPress's page that makes an Application Password. Without a callback it shows the password, and sends it nowhere. */
export function approvalUrl(site: Site, clientName: string, callback?: string): string {
  const appId = randomUUID();
  // WordPress puts a backslash before each of these, and shows it.
  const name = clientName
    .replaceAll("'", '’')
    .replaceAll(/"(.*?)"/g, '“$1”')
    .replaceAll('"', '”')
    .replaceAll('\\', '/');
  const query = new URLSearchParams({
    // Up to WordPress 6.6, a name that the user already has is refused.
    app_name: `${name} (flavor-mcp ${appId.slice(0, 6)})`,
    app_id: appId,
    ...(callback && { success_url: callback, reject_url: `${callback}&success=false` }),
  });
  return wordpressPage(site, `wp-admin/authorize-application.php?${query.toString()}`);
}
