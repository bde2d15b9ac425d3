import { whyAiAccessIsOff } from '../catalog/availability.js';
import type { Settings } from '../config/config.js';
import type { Caller } from '../pipeline/pipeline.js';
import { can } from '../wordpress/users.js';
import type { Credentials, Passwords } from './passwords.js';
import { missingCredentials, Refusal, wrongCredentials } from './refusal.js';

export type BearerCheck = (token: string) => Promise<Caller>;

/** Who sent this Authorization header. Without `bearer`, only Basic is taken. */
export function identify(
  passwords: Passwords,
  header: string | undefined,
  address: string,
  bearer?: BearerCheck,
): Promise<Caller> {
  const [scheme = '', value = ''] = (header ?? '').trim().split(/ +/);
  if (scheme === '') return Promise.reject(missingCredentials());
  if (bearer && scheme.toLowerCase() === 'bearer') return bearer(value);
  const credentials = scheme.toLowerCase() === 'basic' ? parseBasic(value) : undefined;
  return credentials ? passwords.signIn(credentials, address) : Promise.reject(wrongCredentials());
}

function parseBasic(encoded: string): Credentials | undefined {
  const text = Buffer.from(encoded, 'base64').toString();
  const colon = text.indexOf(':');
  return colon === -1 ? undefined : { login: text.slice(0, colon), password: text.slice(colon + 1) };
}

export function requireCapability({ site, user }: Caller, capability: string): void {
  if (!can(site, user, capability)) {
    throw new Refusal(403, 'forbidden', `This account lacks the WordPress capability ${capability}.`);
  }
}

/** The checks that come before any tool's name is shown. */
export function admit(settings: Settings, caller: Caller): Caller {
  requireCapability(caller, settings.server.capability);
  const reason = whyAiAccessIsOff(settings, caller.site);
  if (reason) throw new Refusal(403, 'ai_access_off', reason);
  return caller;
}
