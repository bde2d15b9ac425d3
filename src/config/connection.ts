import { unescape } from 'node:querystring';
import ipaddr from 'ipaddr.js';

export interface Connection {
  readonly host: string;
  readonly port: number;
  readonly socket?: string;
  readonly user: string;
  readonly password: string;
  readonly name: string;
}

// Not `new URL`: a password that an environment variable put here may hold a raw "#", "/" or "@".
const DATABASE_URL = /^(?:mysql|mariadb):\/\/([^:]*)(?::(.*))?@(\[[^\]]+\]|[^:/@]*)(?::(\d{1,5}))?\/([^/?#@]+)$/s;

/** Takes a host as a URL has it. Only the usual spellings count, so not 0x7f.1. */
export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, '$1');
  const isAddress = ipaddr.IPv4.isValidFourPartDecimal(address) || ipaddr.IPv6.isValid(address);
  return host === 'localhost' || (isAddress && ipaddr.parse(address).range() === 'loopback');
}

export const removeUrlPassword = (url: string): string => url.trim().replace(/^(\w+:\/\/[^:]*):.*@/s, '$1@');

export function parseDatabaseUrl(url: string): Connection | undefined {
  const [, user, password = '', host = '', port = '3306', name] = DATABASE_URL.exec(url.trim()) ?? [];
  if (user === undefined || name === undefined || Number(port) > 65_535) return undefined;
  return {
    host: host.replaceAll(/[[\]]/g, '') || 'localhost',
    port: Number(port),
    user: unescape(user),
    password: unescape(password),
    name: unescape(name),
  };
}
