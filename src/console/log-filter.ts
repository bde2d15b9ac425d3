import type { LogFilter, LogRow } from './api.js';

/** As agents and the form know it. */
const toolNameOf = ({ slug }: LogRow): string => slug.replace('/', '-');

/** "user 17" stands for a login that is not shown, and is no match for "1" or "user". */
const isPartOfLogin = (typed: string, { user, userId }: LogRow): boolean =>
  user === `user ${userId}` ? typed === user : user.toLowerCase().includes(typed);

/** The server searches the log with this, and the page narrows the rows that it has while it waits. */
export function matcherOf({ channel, slug, outcome, user = '', text = '' }: LogFilter): (row: LogRow) => boolean {
  const who = user.trim().toLowerCase();
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsWords = (row: LogRow): boolean => {
    const shown =
      `${row.time} ${row.what} ${row.user} ${row.slug} ${toolNameOf(row)} ${row.channel} ${row.details}`.toLowerCase();
    return words.every((word) => shown.includes(word));
  };
  return (row) =>
    (!channel || `core.mcp.${row.channel}` === channel) &&
    (!slug || row.slug === slug) &&
    (!outcome || (outcome === 'failed' ? row.hasFailed : row.outcome === outcome)) &&
    (!who || who === row.userId || isPartOfLogin(who, row)) &&
    (words.length === 0 || holdsWords(row));
}
