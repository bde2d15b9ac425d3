// The person's part: our consent page, then WordPress's own approval, which hands back a new Application Password.
import express, { type Request, type Response, type Router } from 'express';
import { whyAiAccessIsOff } from '../../catalog/availability.js';
import { UnavailableError } from '../../errors.js';
import { can, PII_CAPABILITY } from '../../wordpress/users.js';
import type { Credentials } from '../passwords.js';
import { Refusal } from '../refusal.js';
import { answerUrl, approvalUrl, denialUrl, signInPath } from './addresses.js';
import { authorize } from './authorize.js';
import { limitRequests } from './client-routes.js';
import { sendConfirmation, sendConsent, sendSetback } from './pages.js';
import { field, type OAuthParts } from './parts.js';
import type { Setback, Verified } from './records.js';
import { showOutcome } from './show-outcome.js';
import { findSignIn, type SignIn } from './sign-in.js';

/** For each address and 15 minutes. */
const SIGN_INS = 100;
const UNUSED =
  'If WordPress made an Application Password for it, you can revoke that in wp-admin, under Users, Profile.';
const STALE = `This sign-in has expired, or was begun in another browser. Start again from your client. ${UNUSED}`;
const DISABLED: Setback = {
  status: 200,
  message:
    "WordPress says that Application Passwords are disabled for this site or for your account. It needs HTTPS for them, and a security plugin or a password in front of the whole site can switch them off. Ask the site's administrator, or paste one that you already have.",
};

/** A program that walks through the pages has nobody to ask a second question, and no Back button. */
const isPerson = (request: Request): boolean => request.get('accept')?.includes('text/html') ?? false;

export function consentRoutes(parts: OAuthParts): Router {
  const { settings, addresses, passwords, refusals } = parts;
  const pageOf = ({ state }: SignIn): string => signInPath(addresses, state);

  async function signInOf(request: Request, source: unknown): Promise<SignIn> {
    const signIn = await findSignIn(parts, request, field(source, 'state'));
    if (!signIn) throw new Refusal(400, 'stale_sign_in', STALE);
    return signIn;
  }

  /** The password is checked and forgotten; the grant keeps only what tells whether WordPress still lists it. */
  async function verify(request: Request, signIn: SignIn, credentials: Credentials): Promise<Verified | Setback> {
    let login: string | undefined;
    try {
      const { site, user, passwordId } = await passwords.signIn(credentials, request.ip ?? '');
      login = user.login;
      parts.admit({ site, user });
      const { asked, clientName } = signIn;
      const grant = { userId: user.id, passwordId, clientId: asked.clientId, clientName, resource: addresses.resource };
      return { grant, login, seesPii: can(site, user, PII_CAPABILITY) };
    } catch (error) {
      if (error instanceof UnavailableError) return { status: 503, message: error.message };
      if (!(error instanceof Refusal)) throw error;
      refusals.record(error.code);
      return { status: error.status, message: error.message, account: error.code === 'forbidden' ? login : undefined };
    }
  }

  // Each of these gives where the browser goes next. Undefined is the sign-in's own page, which says how things stand.

  async function approve(signIn: SignIn, verified: Verified | undefined): Promise<string | undefined> {
    const code = (verified && (await signIn.approve(verified))) ?? (await signIn.undeliveredCode());
    return code && answerUrl(addresses, signIn.asked, { code });
  }

  const deny = async (signIn: SignIn, why: string): Promise<string | undefined> =>
    (await signIn.deny()) ? denialUrl(addresses, signIn.asked, why) : undefined;

  /** Only now is it known who the person is, and so whether their agent will see personal data. */
  async function tryPassword(request: Request, signIn: SignIn, given: Credentials): Promise<string | undefined> {
    const result = await verify(request, signIn, given);
    const isFromWordPress = request.method === 'GET';
    if (!('grant' in result)) await signIn.update({ verified: undefined, setback: { ...result, isFromWordPress } });
    else if (result.seesPii && isPerson(request)) await signIn.update({ verified: result, setback: undefined });
    else return approve(signIn, result);
    return undefined;
  }

  async function afterChoice(request: Request, signIn: SignIn): Promise<string | undefined> {
    const { pending, site, state, clientName } = signIn;
    const given = (name: string): string => field(request.body, name);
    const choice = given('choice');
    if (!['wordpress', 'paste', 'confirm'].includes(choice)) return deny(signIn, 'The request was denied.');
    if (!pending || choice === 'confirm') return approve(signIn, pending?.verified);
    if (choice === 'paste')
      return tryPassword(request, signIn, { login: given('login').trim(), password: given('password') });
    await signIn.update({ hasConsented: true, setback: undefined });
    if (whyAiAccessIsOff(settings, site)) return undefined;
    return approvalUrl(site, clientName, `${addresses.issuer}/callback?state=${state}`);
  }

  async function afterWordPress(request: Request, signIn: SignIn): Promise<string | undefined> {
    const given = (name: string): string => field(request.query, name);
    if (given('error') === 'disabled') {
      await signIn.update({ setback: DISABLED });
      return undefined;
    }
    if (given('password') === '') return deny(signIn, 'The request was rejected in WordPress.');
    if (!signIn.pending) return approve(signIn, undefined);
    return tryPassword(request, signIn, { login: given('user_login'), password: given('password') });
  }

  async function show(response: Response, signIn: SignIn): Promise<void> {
    const { pending, outcome } = signIn;
    if (!pending) return showOutcome(parts, response, signIn, outcome);
    if (pending.verified) return sendConfirmation(response, signIn, pending.verified.login);
    if (pending.setback?.isFromWordPress) return sendSetback(response, signIn, pending.setback);
    sendConsent(response, settings, signIn, pending.setback);
  }

  const routes = express.Router();
  const form = express.urlencoded({ extended: false, inflate: false, limit: '16kb' });
  const limit = limitRequests(SIGN_INS, 15, (_request, _response, next) =>
    next(
      new Refusal(429, 'too_many_requests', 'Too many sign-ins were begun from this address. Try again in 15 minutes.'),
    ),
  );
  const begin = authorize(parts);
  routes.route('/authorize').all(limit).get(begin).post(form, begin);

  // A person never gets a page as the answer to a form, or Back would ask to send that form again.
  routes.post('/consent', form, async (request, response) => {
    const signIn = await findSignIn(parts, request, field(request.body, 'state'));
    const next = signIn && (await afterChoice(request, signIn));
    if (next ?? isPerson(request))
      response.redirect(303, next ?? (signIn ? pageOf(signIn) : `${addresses.path}/failed`));
    else await show(response, await signInOf(request, request.body));
  });

  // The query holds a password, so every answer is a redirect that leaves no referrer and no page at this address.
  routes.get('/callback', async (request, response) => {
    const state = field(request.query, 'state');
    async function next(): Promise<string> {
      const signIn = await findSignIn(parts, request, state);
      if (!signIn || signIn.pending?.hasConsented === false) return `${addresses.path}/failed`;
      return (await afterWordPress(request, signIn)) ?? pageOf(signIn);
    }
    const address = await next().catch((error: unknown) => {
      parts.onFault(error);
      return `${addresses.path}/unavailable?state=${encodeURIComponent(state)}`;
    });
    response.set({ 'Referrer-Policy': 'no-referrer', 'Cache-Control': 'no-store' }).redirect(303, address);
  });

  routes.get('/sign-in', async (request, response) => show(response, await signInOf(request, request.query)));
  routes.get('/give-up', async (request, response) => {
    const signIn = await signInOf(request, request.query);
    const why = signIn.pending?.setback?.message ?? 'The request was denied.';
    response.redirect(303, (await deny(signIn, why)) ?? pageOf(signIn));
  });

  routes.get(['/failed', '/consent'], (_request, _response, next) => next(new Refusal(400, 'stale_sign_in', STALE)));
  routes.get('/unavailable', (_request, _response, next) =>
    next(new Refusal(503, 'unavailable', `The server was unavailable, so you must approve once more. ${UNUSED}`)),
  );
  return routes;
}
