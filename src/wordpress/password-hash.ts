import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { setImmediate as breathe } from 'node:timers/promises';

const PHPASS_ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const MAX_PASSWORD_LENGTH = 4096;
// WordPress writes 13 and 10 to 12. A stored hash that asks for far more work would stall the server, and is refused.
const MAX_PHPASS_COST = 18;
const MAX_BCRYPT_COST = 14;
const MAX_ARGON_KIB = 262_144;

/** Entries are never rehashed, so a site may hold every form that WordPress or a plugin ever wrote. */
export async function matchesHash(password: string, stored: string): Promise<boolean> {
  if (stored.startsWith('$generic$')) return isSame(await fastHash(password), stored);
  if (stored.length <= 32) return isSame(hash('md5', password), stored);
  if (password.length > MAX_PASSWORD_LENGTH) return false;
  if (stored.startsWith('$wp')) {
    return matchesBcrypt(createHmac('sha384', 'wp-sha384').update(password).digest('base64'), stored.slice(3));
  }
  if (stored.startsWith('$P$')) return isSame(await phpass(password, stored), stored);
  return stored.startsWith('$argon2') ? matchesArgon(password, stored) : matchesBcrypt(password, stored);
}

/** The form that WordPress 6.8 and later write. */
export async function fastHash(password: string): Promise<string> {
  const { blake2b } = await import('hash-wasm');
  const digest = await blake2b(password, 240, 'wp_fast_hash_6.8+');
  return `$generic$${Buffer.from(digest, 'hex').toString('base64url')}`;
}

const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

async function matchesBcrypt(password: string, stored: string): Promise<boolean> {
  const cost = Number(/^\$2[aby]\$(\d\d)\$[./A-Za-z\d]{53}$/.exec(stored)?.[1]);
  if (!(cost >= 4 && cost <= MAX_BCRYPT_COST)) return false;
  const { bcryptVerify } = await import('hash-wasm');
  // PHP's bcrypt reads no further than this.
  return bcryptVerify({ password: Buffer.from(password).subarray(0, 72), hash: stored }).catch(() => false);
}

async function matchesArgon(password: string, stored: string): Promise<boolean> {
  if (!(Number(/\$m=(\d+),t=\d\d?,/.exec(stored)?.[1]) <= MAX_ARGON_KIB)) return false;
  const { argon2Verify } = await import('hash-wasm');
  return argon2Verify({ password, hash: stored }).catch(() => false);
}

async function phpass(password: string, stored: string): Promise<string> {
  const cost = PHPASS_ALPHABET.indexOf(stored.charAt(3));
  if (cost < 7 || cost > MAX_PHPASS_COST) return '';
  const secret = Buffer.from(password);
  let digest = hash('md5', stored.slice(4, 12) + password, 'buffer');
  for (let round = 1; round <= 2 ** cost; round++) {
    digest = hash('md5', Buffer.concat([digest, secret]), 'buffer');
    if (round % 1024 === 0) await breathe();
  }
  const bits = BigInt(`0x${digest.reverse().toString('hex')}`);
  const digits = Array.from({ length: 22 }, (_, index) => PHPASS_ALPHABET[Number((bits >> BigInt(6 * index)) & 63n)]);
  return stored.slice(0, 12) + digits.join('');
}
