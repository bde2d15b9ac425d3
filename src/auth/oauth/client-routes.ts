// The endpoints that a client calls itself. The SDK's handlers would answer an outage with a 500 that nothing logs,
// and a forgotten client with a 400, after which clients do not register again.
import {
  InvalidClientError,
  InvalidRequestError,
  InvalidTargetError,
  MethodNotAllowedError,
  OAuthError,
  ServerError,
  TemporarilyUnavailableError,
  TooManyRequestsError,
  UnsupportedGrantTypeError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import express, { type ErrorRequestHandler, type Request, type RequestHandler, type Router } from 'express';
import { rateLimit } from 'express-rate-limit';
import { UnavailableError } from '../../errors.js';
import { isOurResource } from './addresses.js';
import { createRegistration, findClient, hasDocument } from './clients.js';
import { field, type OAuthParts } from './parts.js';
import { grantsOf, type Grants, type Issued } from './tokens.js';

export const CLIENT_PATHS = ['/token', '/revoke', '/register'];

const MINUTE_MS = 60_000;
/** For each address and 15 minutes. Hosted agents share addresses. */
const TOKEN_REQUESTS = 1000;

const STATUSES: Readonly<Record<string, number>> = {
  invalid_client: 401,
  method_not_allowed: 405,
  server_error: 500,
  temporarily_unavailable: 503,
};

/** Counts the requests of each address, and past `limit` answers with `handler`. */
export const limitRequests = (limit: number, minutes: number, handler: RequestHandler): RequestHandler =>
  rateLimit({
    limit,
    windowMs: minutes * MINUTE_MS,
    standardHeaders: true,
    legacyHeaders: false,
    validate: false,
    handler,
  });

const tooMany: RequestHandler = (_request, response) =>
  response.status(429).json(new TooManyRequestsError('This address has made too many requests.').toResponseObject());

function required({ body }: Request, name: string): string {
  const value = field(body, name);
  if (value === '') throw new InvalidRequestError(`The request needs one ${name}.`);
  return value;
}

function exchange(request: Request, grants: Grants): Promise<Issued> {
  const type = required(request, 'grant_type');
  if (type === 'refresh_token') return grants.refresh(required(request, 'refresh_token'));
  if (type !== 'authorization_code') throw new UnsupportedGrantTypeError('Use authorization_code or refresh_token.');
  return grants.redeem({
    code: required(request, 'code'),
    verifier: required(request, 'code_verifier'),
    redirectUri: field(request.body, 'redirect_uri') || undefined,
  });
}

export function clientRoutes(parts: OAuthParts): Router {
  const { settings, addresses, recordsOf, onFault } = parts;
  const register = createRegistration(settings.oauth.max_clients);
  const form = express.urlencoded({ extended: false, inflate: false });

  async function grantsFor(request: Request): Promise<Grants> {
    const [id, site] = [required(request, 'client_id'), await parts.site()];
    // A grant names its client, so a document is needed only to begin one, and its host may be down afterwards.
    const client = hasDocument(id) ? { client_id: id, redirect_uris: [] } : await findClient(recordsOf(site), id);
    if (!client) throw new InvalidClientError('This client is not known here, or no longer. Register again.');
    return grantsOf(client, site, parts);
  }

  function asOAuthError(error: unknown): OAuthError {
    if (error instanceof OAuthError) return error;
    if (error instanceof UnavailableError) return new TemporarilyUnavailableError(error.message);
    if (error instanceof Error && 'status' in error && Number(error.status) < 500)
      return new InvalidRequestError('The body cannot be read.');
    onFault(error);
    return new ServerError('Internal error.');
  }

  const answerError: ErrorRequestHandler = (error, _request, response, _next) => {
    const answer = asOAuthError(error);
    const status = STATUSES[answer.errorCode] ?? 400;
    if (status === 503) response.set('Retry-After', '2');
    response.status(status).json(answer.toResponseObject());
  };

  const routes = express.Router();
  routes.all(CLIENT_PATHS, (request, response, next) => {
    response.set({ 'Cache-Control': 'no-store', Allow: 'POST' });
    next(request.method === 'POST' ? undefined : new MethodNotAllowedError('Use POST.'));
  });
  routes.post('/token', limitRequests(TOKEN_REQUESTS, 15, tooMany), form, async (request, response) => {
    const grants = await grantsFor(request);
    if (!isOurResource(addresses, field(request.body, 'resource')))
      throw new InvalidTargetError(`The only resource here is ${addresses.resource}.`);
    const { tokens, afterwards } = await exchange(request, grants);
    response.once('finish', () => void afterwards?.().catch(onFault)).json(tokens);
  });
  routes.post('/revoke', limitRequests(TOKEN_REQUESTS, 15, tooMany), form, async (request, response) => {
    await (await grantsFor(request)).revoke(required(request, 'token'));
    response.json({});
  });
  routes.post(
    '/register',
    limitRequests(settings.oauth.registrations_per_hour, 60, tooMany),
    express.json({ inflate: false }),
    async (request, response) => response.status(201).json(await register(recordsOf(await parts.site()), request.body)),
  );
  return routes.use(answerError);
}
