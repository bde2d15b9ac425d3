import { redirectUriMatches } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import type { OAuthClientInformationFull as Client } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { RequestHandler } from 'express';
import { Refusal } from '../refusal.js';
import { answerUrl, isOurResource, type Addresses } from './addresses.js';
import { createDocumentReader } from './client-documents.js';
import { findClient, hasDocument, nameOf } from './clients.js';
import { outcomeOf } from './outcome.js';
import { sendConsent } from './pages.js';
import { field, type OAuthParts } from './parts.js';
import { showOutcome } from './show-outcome.js';
import { beginSignIn } from './sign-in.js';

/** Nothing may be sent to an address that the client has not registered, so these two are told to the person. */
const unknownClient = (): Refusal =>
  new Refusal(
    400,
    'invalid_client',
    'This server does not know that client, or has forgotten it. Remove the connection in your client and add it again, so that it registers anew.',
  );

function redirectOf({ redirect_uris: registered }: Client, given: string): string {
  const uri = given === '' && registered.length === 1 ? registered[0] : given;
  if (uri && registered.some((own) => redirectUriMatches(uri, own))) return uri;
  throw new Refusal(
    400,
    'invalid_request',
    'The client asked to send you to an address that it has not registered. Remove the connection in your client and add it again.',
  );
}

function objectionTo(query: unknown, addresses: Addresses): [error: string, description: string] | undefined {
  const type = field(query, 'response_type');
  if (type !== 'code') return [type ? 'unsupported_response_type' : 'invalid_request', 'response_type must be code.'];
  if (field(query, 'code_challenge') === '' || field(query, 'code_challenge_method') !== 'S256')
    return ['invalid_request', 'PKCE is required: send code_challenge, with code_challenge_method S256.'];
  if (!isOurResource(addresses, field(query, 'resource')))
    return ['invalid_target', `The only resource here is ${addresses.resource}.`];
  return undefined;
}

/** Checks what a client asks for, and shows the consent page. */
export function authorize(parts: OAuthParts): RequestHandler {
  const { addresses, settings } = parts;
  const readDocument = createDocumentReader();
  return async (request, response) => {
    const query: unknown = request.method === 'POST' ? request.body : request.query;
    const [site, id] = [await parts.site(), field(query, 'client_id')];
    const records = parts.recordsOf(site);
    const client = await (hasDocument(id) && settings.oauth.client_documents
      ? readDocument(id)
      : findClient(records, id));
    if (!client) throw unknownClient();
    const asked = {
      clientId: client.client_id,
      redirectUri: redirectOf(client, field(query, 'redirect_uri')),
      codeChallenge: field(query, 'code_challenge'),
      clientState: field(query, 'state'),
    };
    const [error, description = ''] = objectionTo(query, addresses) ?? [];
    if (error) return response.redirect(answerUrl(addresses, asked, { error, error_description: description }));
    const shown = { site, addresses, asked, clientName: nameOf(client) };
    const outcome = await outcomeOf(records, asked);
    if (outcome) return showOutcome(parts, response, shown, outcome);
    sendConsent(response, settings, { ...shown, state: await beginSignIn(parts, shown, response) });
  };
}
