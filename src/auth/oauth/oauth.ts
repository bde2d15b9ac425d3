import express, { type Request, type RequestHandler, type Response, type Router } from 'express';
import type { Settings } from '../../config/config.js';
import { errorEntry } from '../../pipeline/error-entry.js';
import { isForCaller } from '../../pipeline/outcome.js';
import type { AuditLog } from '../../state/audit-log.js';
import type { Store } from '../../state/store.js';
import type { Site } from '../../wordpress/site.js';
import type { BearerCheck } from '../auth.js';
import type { Passwords } from '../passwords.js';
import type { RefusalLog } from '../refusal-log.js';
import { addressesOf, signInPath, type Door } from './addresses.js';
import { CLIENT_PATHS, clientRoutes } from './client-routes.js';
import { consentRoutes } from './consent.js';
import { sendFailure } from './pages.js';
import { field, type OAuthParts } from './parts.js';
import { createBearerCheck } from './tokens.js';

export interface OAuth {
  readonly routes: Router;
  /** What a client in a browser may call from its own origin. None of it reads a cookie. */
  readonly clientPaths: string[];
  readonly bearer: BearerCheck;
  /** The WWW-Authenticate value that starts discovery. */
  readonly challenge: string;
  /** Shows an error as a page if a person is looking at this address, and says whether it did. */
  showError(request: Request, response: Response, status: number, message: string): boolean;
}

interface Needs {
  readonly config: Settings;
  readonly store: Store;
  readonly log: AuditLog;
  readonly passwords: Passwords;
  readonly refusals: RefusalLog;
  readonly site: () => Promise<Site>;
}

const serve =
  (document: object): RequestHandler =>
  (_request, response) =>
    response.json(document);

export function createOAuth(
  { config: settings, store, log, passwords, refusals, site }: Needs,
  door: Door,
  admit: OAuthParts['admit'],
): OAuth {
  const addresses = addressesOf(settings.server.public_url ?? '', door);
  const { issuer, resource } = addresses;
  let lastSite: Site | undefined;
  const currentSite = async (): Promise<Site> => (lastSite = await site());
  const parts: OAuthParts = {
    settings,
    addresses,
    site: currentSite,
    lastKnownSite: () => currentSite().catch((error: unknown) => lastSite ?? Promise.reject(error)),
    passwords,
    admit,
    refusals,
    recordsOf:
      ({ key }) =>
      (kind) =>
        store.records(key, door.isHub ? `hub-${kind}` : kind),
    onFault(error) {
      if (!isForCaller(error)) log.note(errorEntry(error));
    },
  };
  const clientPaths = CLIENT_PATHS.map((path) => addresses.path + path);

  const routes = express.Router();
  routes.get(
    new URL(addresses.resourceMetadata).pathname,
    serve({ resource, authorization_servers: [issuer], bearer_methods_supported: ['header'] }),
  );
  routes.get(
    // Some clients put the endpoint's path where the issuer's belongs.
    [addresses.path, door.endpointPath].map((path) => `/.well-known/oauth-authorization-server${path}`),
    serve({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      revocation_endpoint: `${issuer}/revoke`,
      response_types_supported: ['code'],
      grant_types_supported: ['authorization_code', 'refresh_token'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
      revocation_endpoint_auth_methods_supported: ['none'],
      authorization_response_iss_parameter_supported: true,
      client_id_metadata_document_supported: settings.oauth.client_documents,
    }),
  );
  routes.use(addresses.path, clientRoutes(parts), consentRoutes(parts));

  return {
    routes,
    clientPaths: ['/.well-known', ...clientPaths],
    bearer: createBearerCheck(parts),
    challenge: `Bearer resource_metadata="${addresses.resourceMetadata}"`,
    showError({ path, query, body, method, originalUrl }, response, status, message) {
      if (!path.startsWith(addresses.path) || clientPaths.includes(path)) return false;
      const isFirstPage = path === `${addresses.path}/authorize` && method === 'GET';
      const retry = isFirstPage ? originalUrl : signInPath(addresses, field(body ?? query, 'state'));
      sendFailure(response, status, message, status === 503 ? retry : undefined);
      return true;
    },
  };
}
