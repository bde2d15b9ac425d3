import { escapeUTF8 as text } from 'entities';
import type { Response } from 'express';
import { whyAiAccessIsOff } from '../../catalog/availability.js';
import type { Settings } from '../../config/config.js';
import { isLoopback } from '../../config/connection.js';
import type { Site } from '../../wordpress/site.js';
import { PII_CAPABILITY } from '../../wordpress/users.js';
import { approvalUrl, whyCallbackFails, wordpressPage } from './addresses.js';
import { hasDocument } from './clients.js';
import { sendPage } from './page-frame.js';
import type { Setback } from './records.js';
import type { Shown } from './sign-in.js';

/** A sign-in that is still open. */
type Open = Shown & { readonly state: string };

const alert = (message: string): string => `<p role="alert">${text(message)}</p>`;

const strong = (name: string): string => `<strong><bdi>${text(name)}</bdi></strong>`;

/** The address comes from the site's database, so it is a link only if it is a web address. */
const linkOut = (url: string, label: string): string =>
  /^https?:\/\//i.test(url) ? `<a href="${text(url)}" target="_blank" rel="noopener">${label}</a>` : label;

const formFor = ({ state, addresses }: Open): string =>
  `<form method="post" action="${addresses.path}/consent"><input type="hidden" name="state" value="${text(state)}">`;

const DENY = '<button name="choice" value="deny">Deny</button>';

/** Some installers store a title with PHP's backslashes still before its quotes. */
const titleOf = ({ name, url }: Site): string =>
  name.replaceAll(/\\+(?=['"])/g, '').trim() || url.replace(/^https?:\/\//, '') || 'this site';

const originOf = (clientId: string): string =>
  hasDocument(clientId)
    ? `It describes itself at <strong>${text(new URL(clientId).host)}</strong>, and chose that name there.`
    : 'It chose that name itself.';

const adviceOn = (redirectUri: string): string =>
  isLoopback(new URL(redirectUri).hostname)
    ? 'Any program on this computer could be at that address, so go on only if you began this sign-in yourself.'
    : 'Go on only if you know that address.';

/** WordPress would use the same account again without asking. */
const explain = (site: Site, { message, account }: Setback): string =>
  account === undefined
    ? alert(message)
    : `<p role="alert">You signed in as ${strong(account)}. ${text(message)}</p>
<p>To use another account, first ${linkOut(wordpressPage(site, 'wp-login.php?action=logout'), 'sign out of WordPress')}, and then try again here.</p>`;

/** `retry` is an address of ours. */
export function sendFailure(response: Response, status: number, message: string, retry?: string): void {
  const link = retry === undefined ? '' : `<p><a href="${text(retry)}">Try again</a></p>`;
  sendPage(response, status, 'Sign-in failed', alert(message) + link);
}

export function sendConsent(response: Response, settings: Settings, shown: Open, setback?: Setback): void {
  const { site, addresses, asked, clientName } = shown;
  const off = whyAiAccessIsOff(settings, site);
  if (off) {
    const advice =
      '<p>No agent can read this site until its administrator switches that on. Then reload this page.</p>';
    return sendPage(response, 403, 'AI access is off', alert(off) + advice + giveUpLink(shown));
  }
  const noCallback = whyCallbackFails(addresses.issuer);
  const body = `${setback ? explain(site, setback) : ''}
<p>${strong(clientName)} asks to read <bdi>${text(titleOf(site))}</bdi> as you. It cannot change anything there.</p>
${addresses.isHub ? '<p>This is the hub, so it will also read <strong>every other shop</strong> that the hub reaches.</p>' : ''}
<p>${originOf(asked.clientId)} If you approve, you are sent to <strong>${text(asked.redirectUri)}</strong>. ${adviceOn(asked.redirectUri)}</p>
<p>Your agent will not see your customers' personal data, which is masked even for administrators. The exception is an account
that was granted <code>${PII_CAPABILITY}</code>: if yours was, we will tell you so and ask again before the agent gets access.</p>
<p>Your WordPress account needs the capability <code>${text(settings.server.capability)}</code>.</p>
${noCallback ? `<p role="note">${text(noCallback)} You can paste a password below instead.</p>` : ''}
${formFor(shown)}
<button name="choice" value="wordpress">Approve in WordPress</button>${DENY}</form>
<p>WordPress sends its new Application Password here in an address, which your browser keeps in its history. If others can read
that history, paste a password instead, or delete the entries for this site afterwards.</p>
<details${setback ? ' open' : ''}><summary>Paste an Application Password instead</summary>
<p>${linkOut(approvalUrl(site, clientName), 'Have WordPress show you a new one')}, or create one in wp-admin under Users, Profile. Revoking it there ends this access.</p>
${formFor(shown)}
<label>Login <input name="login" autocomplete="username" required></label>
<label>Application Password <input name="password" type="password" autocomplete="off" required></label>
<button name="choice" value="paste">Approve with this password</button></form></details>`;
  sendPage(response, setback?.status ?? 200, 'Let an agent read this shop?', body);
}

export function sendConfirmation(response: Response, shown: Open, login: string): void {
  const { site, clientName } = shown;
  const body = `
<p>You signed in to <bdi>${text(titleOf(site))}</bdi> as ${strong(login)}, who holds <code>${PII_CAPABILITY}</code>.
So ${strong(clientName)} will see your customers' personal data: their names, e-mail addresses, phone numbers and addresses.</p>
<p>To keep that masked, deny, and sign in with an account that lacks this capability. You can then revoke this
Application Password in ${profileLink(site)}.</p>
${formFor(shown)}
<button name="choice" value="confirm">Share personal data</button>${DENY}</form>`;
  sendPage(response, 200, 'This agent will see personal data', body);
}

const profileLink = (site: Site): string =>
  linkOut(wordpressPage(site, 'wp-admin/profile.php#application-passwords-section'), 'your WordPress profile');

const returnLink = ({ clientName }: Shown, url: string): string =>
  `<p><a href="${text(url)}">Return to <bdi>${text(clientName)}</bdi></a> without access</p>`;

const giveUpLink = (shown: Open): string => returnLink(shown, `${shown.addresses.path}/give-up?state=${shown.state}`);

const noAccess = (site: Site): string =>
  `<p>The agent was given no access. If WordPress has made an Application Password for it, nothing uses that password,
and you can revoke it in ${profileLink(site)}.</p>`;

/** After WordPress. The request stays open until the person tries again or gives up. */
export function sendSetback(response: Response, shown: Open, setback: Setback): void {
  const body = `${explain(shown.site, setback)}${noAccess(shown.site)}
${formFor(shown)}<button name="choice" value="wordpress">Try again</button></form>${giveUpLink(shown)}`;
  sendPage(response, setback.status, 'No access was given', body);
}

/** The client learns of it when the person follows the link. */
export function sendEnding(response: Response, shown: Shown, why: string, backUrl: string): void {
  const body =
    alert(`${why} To connect, start again from your client.`) + noAccess(shown.site) + returnLink(shown, backUrl);
  sendPage(response, 400, 'No access was given', body);
}

export function sendApproved(response: Response, { site, clientName }: Shown, isLive: boolean): void {
  const body = isLive
    ? `<p>This request was approved, and ${strong(clientName)} has access. You can close this page.</p>
<p>To end that access, revoke its Application Password in ${profileLink(site)}.`
    : `<p>This request was approved, but that access has ended or was never collected. To connect, start again from your client.</p>
<p>If its Application Password is still in ${profileLink(site)}, you can revoke it.`;
  const more = ' If you approved in WordPress more than once, each time made a password.</p>';
  sendPage(response, 200, isLive ? 'Already approved' : 'This access has ended', body + more);
}
