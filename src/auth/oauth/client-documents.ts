// Client ID Metadata Documents: a client whose id is an HTTPS address describes itself there, and does not register.
import type { OAuthClientInformationFull as Client } from '@modelcontextprotocol/sdk/shared/auth.js';
import { LRUCache } from 'lru-cache';
import { isObject, tryParseJson } from '../../diagnostics/json.js';
import { Refusal } from '../refusal.js';
import { isSafeRedirect, MAX_NAME_LENGTH } from './clients.js';
import { DocumentError, fetchDocument } from './fetch-document.js';

const MAX_ID_LENGTH = 1000;
const MAX_REMEMBERED = 200;
const KEPT_SECONDS = { usual: 300, most: 3600 };

/** It must be written as it is fetched, so that no `..` or account in it can make one address look like another. */
function addressOf(id: string): URL {
  const url = id.length <= MAX_ID_LENGTH && URL.canParse(id) ? new URL(id) : undefined;
  if (url?.href === id && url.pathname !== '/' && !id.includes('#') && url.username + url.password === '') return url;
  throw new DocumentError('needs a plain address with a path, and with no account, fragment or dot segment');
}

function clientIn(text: string, id: string): Client {
  const document = tryParseJson(text);
  if (!isObject(document)) throw new DocumentError('is not a JSON object');
  const { client_id: own, client_name: name, redirect_uris: uris } = document;
  if (own !== id) throw new DocumentError('does not have its own address as its client_id');
  if (typeof name !== 'string' || name.length > MAX_NAME_LENGTH)
    throw new DocumentError(`needs a client_name of at most ${MAX_NAME_LENGTH} characters`);
  // A client may prefer to sign its requests, and list the other ways that it can use.
  const methods = [document.token_endpoint_auth_method ?? 'none', document.token_endpoint_auth_methods_supported];
  if (!methods.flat().includes('none') || 'client_secret' in document)
    throw new DocumentError('must allow the token_endpoint_auth_method "none", and hold no secret');
  const safe = [uris].flat().filter((uri) => typeof uri === 'string' && URL.canParse(uri) && isSafeRedirect(uri));
  if (safe.length === 0) throw new DocumentError("needs a redirect URI that is https, on loopback or an app's own");
  return { client_id: id, client_name: name, redirect_uris: safe as string[] };
}

function secondsToKeep(cacheControl: string): number {
  if (/no-store|no-cache/i.test(cacheControl)) return 0;
  return Math.min(Number(/\bmax-age=(\d+)/i.exec(cacheControl)?.[1] ?? KEPT_SECONDS.usual), KEPT_SECONDS.most);
}

export function createDocumentReader(): (id: string) => Promise<Client> {
  const known = new LRUCache<string, Client>({ max: MAX_REMEMBERED });
  return async (id) => {
    const remembered = known.get(id);
    if (remembered) return remembered;
    try {
      const { text, cacheControl } = await fetchDocument(addressOf(id));
      const [client, seconds] = [clientIn(text, id), secondsToKeep(cacheControl)];
      if (seconds > 0) known.set(id, client, { ttl: seconds * 1000 });
      return client;
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      throw new Refusal(400, 'invalid_client', `The document in which the client describes itself ${error.message}.`);
    }
  };
}
