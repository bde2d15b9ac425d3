// Background work that is late or has failed, counted by hook. Arguments can hold addresses and tokens, and are never read out.
import { toSqlTime } from '../../wordpress/calendar.js';
import { entriesOf, isMap } from '../../wordpress/php-serialized.js';
import { sql } from '../../wordpress/sql.js';
import { sumsByName, type Checkup } from './checkup.js';

export interface HookCount {
  hook: string;
  count: number;
}

export interface Jobs {
  overdue_cron: HookCount[] | null;
  failed: HookCount[] | null;
  overdue: HookCount[] | null;
}

const MAX_HOOKS = 50;
/** A plugin can make a hook for each record. */
const MAX_READ = 5000;

/** Past the limit, the rest share the hook `*`, so that the counts still add up. */
function byHook(counts: readonly (readonly [string, number])[]): HookCount[] {
  const all = sumsByName(counts).map(([hook, count]) => ({ hook, count }));
  const rest = all.slice(MAX_HOOKS).reduce((sum, { count }) => sum + count, 0);
  return [...all.slice(0, MAX_HOOKS), ...(rest > 0 ? [{ hook: '*', count: rest }] : [])];
}

/** The option holds events by their time, then their hook, then their arguments. */
async function readOverdueCron({ options, now, explain }: Checkup): Promise<HookCount[] | null> {
  const cron = (await options()).get('cron');
  if (!isMap(cron)) return explain('Cannot tell what of WP-Cron is overdue: its schedule is missing or broken.');
  const due = [...cron].filter(([time]) => Number(time) < now).flatMap(([, hooks]) => [...entriesOf(hooks)]);
  return byHook(due.map(([hook, events]) => [hook, entriesOf(events).size]));
}

async function readActions({ scope, now, explain }: Checkup): Promise<Omit<Jobs, 'overdue_cron'>> {
  if (!scope.site.hasTable('actionscheduler_actions'))
    return { failed: explain('The site has no Action Scheduler.'), overdue: null };
  const found = await scope.rows<{ status: string; hook: string; n: number }>(sql`
    SELECT status, hook, COUNT(*) AS n FROM ${scope.table('actionscheduler_actions')}
    WHERE status = 'failed' OR (status = 'pending' AND scheduled_date_gmt < ${toSqlTime(now * 1000)})
    GROUP BY status, hook ORDER BY n DESC LIMIT ${MAX_READ}`);
  const withStatus = (wanted: string): HookCount[] =>
    byHook(found.filter(({ status }) => status === wanted).map(({ hook, n }) => [hook, n]));
  return { failed: withStatus('failed'), overdue: withStatus('pending') };
}

export async function readJobs(checkup: Checkup): Promise<Jobs> {
  const [cron, actions] = await Promise.all([readOverdueCron(checkup), readActions(checkup)]);
  return { overdue_cron: cron, ...actions };
}
