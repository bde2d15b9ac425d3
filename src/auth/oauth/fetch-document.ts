// Fetches a small document from an address that a stranger named. It must not become a way into the operator's network.
import dns from 'node:dns';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';

const MAX_BYTES = 16 * 1024;
const LIMIT_MS = 5000;
/** All of IPv6 that is given out. The library calls the unassigned rest unicast too. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Its message ends the sentence "The document …", and is for the person. */
export class DocumentError extends Error {}

export interface Fetched {
  readonly text: string;
  readonly cacheControl: string;
}

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

/** The socket connects to the very addresses that were checked, so a second answer from the resolver changes nothing. */
const lookUpPublic: LookupFunction = (hostname, options, done) =>
  dns.lookup(hostname, { ...options, all: true }, (error, found) => {
    const [first] = error ? [] : found;
    if (!first || !found.every(({ address }) => isPublicAddress(address))) done(new Error('No public address.'), []);
    else if (options.all) done(null, found);
    else done(null, first.address, first.family);
  });

export async function fetchDocument(url: URL): Promise<Fetched> {
  // One message for a name that is private, unknown or closed, or it would tell which private names exist.
  const unreachable = new DocumentError('cannot be fetched by HTTPS from a public address');
  // A socket does not look up a host that is an address already.
  if (url.protocol !== 'https:' || isIP(url.hostname.replaceAll(/[[\]]/g, ''))) throw unreachable;
  const signal = AbortSignal.timeout(LIMIT_MS);
  const request = get(url, { agent: false, lookup: lookUpPublic, signal, headers: { Accept: 'application/json' } });
  request.on('error', () => {});
  try {
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200)
      throw new DocumentError(`came with the status ${response.statusCode}, not 200 (no redirect is followed)`);
    let body = Buffer.alloc(0);
    for await (const chunk of response as AsyncIterable<Buffer>) {
      body = Buffer.concat([body, chunk]);
      if (body.length > MAX_BYTES) throw new DocumentError(`is past the limit of ${MAX_BYTES / 1024} kB`);
    }
    return { text: new TextDecoder().decode(body), cacheControl: response.headers['cache-control'] ?? '' };
  } catch (error) {
    if (error instanceof DocumentError) throw error;
    throw signal.aborted ? new DocumentError(`did not come within ${LIMIT_MS / 1000} seconds`) : unreachable;
  } finally {
    request.destroy();
  }
}
