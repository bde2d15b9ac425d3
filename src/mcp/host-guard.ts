import cors from 'cors';
import type { RequestHandler } from 'express';
import { Refusal } from '../auth/refusal.js';
import type { Settings } from '../config/config.js';
import { isLoopback } from '../config/connection.js';

const withoutPort = (host: string): string => host.toLowerCase().replace(/:\d*$/, '');

/** A foreign Host is how DNS rebinding looks, and a foreign Origin is another site's page calling us. */
export function guardHosts({ host, public_url: publicUrl, allowed_hosts: listed }: Settings['server']): RequestHandler {
  const publicAddress = publicUrl === undefined ? undefined : new URL(publicUrl);
  const isOrigin = (entry: string): boolean => /^https?:\/\//i.test(entry) && URL.canParse(entry);
  const origins = [...listed.filter(isOrigin).map((entry) => new URL(entry).origin), publicAddress?.origin];
  const allowed = listed.filter((entry) => !isOrigin(entry)).map(withoutPort);
  const hosts = new Set([...allowed, host.includes(':') ? `[${host}]` : host.toLowerCase(), publicAddress?.hostname]);

  function isOwnOrigin(origin: string, requestHost: string): boolean {
    if (!URL.canParse(origin)) return false;
    const { host: originHost, hostname, port } = new URL(origin);
    const isSameLoopback =
      isLoopback(hostname) && isLoopback(withoutPort(requestHost)) && requestHost.endsWith(`:${port}`);
    return (
      originHost === requestHost.toLowerCase() ||
      origins.includes(origin) ||
      allowed.includes(hostname) ||
      isSameLoopback
    );
  }

  return ({ headers: { host: requestHost = '', origin } }, _response, next) => {
    const name = withoutPort(requestHost);
    if (!hosts.has(name) && !isLoopback(name)) {
      throw new Refusal(
        403,
        'foreign_host',
        'This Host is not served. Name it in server.public_url or server.allowed_hosts.',
      );
    }
    if (origin !== undefined && !isOwnOrigin(origin, requestHost))
      throw new Refusal(403, 'foreign_origin', 'This Origin may not call the server.');
    next();
  };
}

/** Lets a page read our answers. It goes after `guardHosts`, which has refused foreign origins. Cookies are never allowed. */
export function shareWithOrigin(): RequestHandler {
  const share = cors({
    origin: true,
    methods: ['GET', 'POST', 'DELETE'],
    exposedHeaders: ['Mcp-Session-Id', 'Mcp-Protocol-Version', 'WWW-Authenticate', 'Retry-After'],
    maxAge: 600,
  });
  return (request, response, next) => (request.headers.origin === undefined ? next() : share(request, response, next));
}
