import { randomUUID } from 'node:crypto';
import { InvalidClientMetadataError, TooManyRequestsError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import {
  OAuthClientMetadataSchema,
  type OAuthClientInformationFull as Client,
} from '@modelcontextprotocol/sdk/shared/auth.js';
import { isLoopback } from '../../config/connection.js';
import { DAY_SECONDS, type OAuthRecords } from './records.js';

export const MAX_NAME_LENGTH = 200;
const MAX_REDIRECTS = 10;
const MAX_REDIRECT_LENGTH = 1000;
const NOT_AN_APP = /^(javascript|data|vbscript|file|blob|about|ftp|wss?):$/;

/** Without control or direction characters, which could make one name look like another. */
export const nameOf = (client: Client): string =>
  client.client_name?.replaceAll(/[\p{Cc}\p{Cf}]/gu, '').trim() || 'An unnamed client';

/** Such a client describes itself at that address, and nothing is stored of it but its grants. */
export const hasDocument = (id: string): boolean => id.startsWith('https://');

/** In the order that a client moves in, or one could be missed while it moves. */
export const findClient = async (records: OAuthRecords, id: string): Promise<Client | undefined> =>
  (await records('new-clients').get(id)) ?? records('clients').get(id);

/** Once a person has approved a client it is kept, and no longer counts against the bound. */
export async function keepClient(records: OAuthRecords, client: Client): Promise<void> {
  if (hasDocument(client.client_id)) return;
  await records('clients').set(client.client_id, client, 400 * DAY_SECONDS);
  await records('new-clients').take(client.client_id);
}

export function isSafeRedirect(uri: string): boolean {
  const { protocol, hostname, hash, username } = new URL(uri);
  if (uri.length > MAX_REDIRECT_LENGTH || hash !== '' || username !== '') return false;
  return protocol === 'http:' ? isLoopback(hostname) : !NOT_AN_APP.test(protocol);
}

/** Every client is public: PKCE protects the code, and an app on a person's machine can keep no secret. */
function newClient(asked: unknown): Client {
  const { data, error } = OAuthClientMetadataSchema.safeParse(asked);
  if (!data) throw new InvalidClientMetadataError(error.message);
  const { client_name: name, redirect_uris: uris } = data;
  if (uris.length === 0 || uris.length > MAX_REDIRECTS || !uris.every(isSafeRedirect)) {
    throw new InvalidClientMetadataError(
      `Give 1 to ${MAX_REDIRECTS} redirect URIs, each https, http on loopback, or an app's own scheme.`,
    );
  }
  if ((name?.length ?? 0) > MAX_NAME_LENGTH)
    throw new InvalidClientMetadataError(`client_name may have ${MAX_NAME_LENGTH} characters.`);
  return {
    client_id: randomUUID(),
    client_id_issued_at: Math.floor(Date.now() / 1000),
    client_name: name,
    redirect_uris: uris,
    token_endpoint_auth_method: 'none',
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
}

export function createRegistration(maxUnapproved: number): (records: OAuthRecords, asked: unknown) => Promise<Client> {
  let queue: Promise<unknown> = Promise.resolve();

  async function add(records: OAuthRecords, client: Client): Promise<Client> {
    if ((await records('new-clients').count()) >= maxUnapproved) {
      throw new TooManyRequestsError(`The limit of ${maxUnapproved} unapproved clients is reached. Try again later.`);
    }
    await records('new-clients').set(client.client_id, client, DAY_SECONDS);
    return client;
  }

  return (records, asked) => {
    const client = newClient(asked);
    // One at a time, or a burst would pass the bound.
    const added = queue.then(() => add(records, client));
    queue = added.catch(() => {});
    return added;
  };
}
