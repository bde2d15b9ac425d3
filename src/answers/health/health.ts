// The names of some sections go in, and out comes what whoever looks after the site should know of each.
import type { Scope } from '../../model/scope.js';
import { listIn } from '../../model/values.js';
import { fromSqlTime, startOfDay, today } from '../../wordpress/calendar.js';
import { readCheckedOptions, type Checkup } from './checkup.js';
import { readJobs, type HookCount } from './jobs.js';
import { readSettings } from './settings.js';
import { readSoftware, type Installed } from './software.js';
import { readStorage } from './storage.js';
import { readStore } from './store.js';

export interface HealthInput {
  /** Comma-separated. Default: all but `summary`. */
  readonly sections?: string;
}

/** Short enough to ask of many sites at once. */
export interface Summary {
  /** What has an update: `wordpress`, and the slugs of plugins and themes. */
  updates: string[] | null;
  failed_jobs: number | null;
  overdue_jobs: number | null;
  overdue_cron: number | null;
}

const totalOf = (counts: readonly HookCount[] | null): number | null =>
  counts && counts.reduce((sum, { count }) => sum + count, 0);

const outdated = (installed: readonly Installed[] | null): string[] =>
  (installed ?? []).flatMap(({ slug, update }) => (update === null ? [] : slug));

async function readSummary(checkup: Checkup): Promise<Summary> {
  const [software, jobs] = await Promise.all([readSoftware(checkup), readJobs(checkup)]);
  return {
    updates: software?.plugins
      ? [
          ...(software.wordpress?.update ? ['wordpress'] : []),
          ...outdated(software.plugins),
          ...outdated(software.themes),
        ]
      : null,
    failed_jobs: totalOf(jobs.failed),
    overdue_jobs: totalOf(jobs.overdue),
    overdue_cron: totalOf(jobs.overdue_cron),
  };
}

const SECTIONS = {
  summary: readSummary,
  software: readSoftware,
  jobs: readJobs,
  database: readStorage,
  settings: readSettings,
  shop: readStore,
};

type Section = keyof typeof SECTIONS;

export type Health = { [Name in Section]?: Awaited<ReturnType<(typeof SECTIONS)[Name]>> } & { notice?: string };

const NAMES = Object.keys(SECTIONS) as Section[];

export async function readHealth(scope: Scope, { sections }: HealthInput): Promise<Health> {
  const { site } = scope;
  const asked = listIn(sections);
  const wanted = NAMES.filter((name) => (asked.length > 0 ? asked.includes(name) : name !== 'summary'));
  const now = Math.floor((site.asOf ? fromSqlTime(startOfDay(today(site), site.timezone)) : Date.now()) / 1000);
  let stored: ReturnType<Checkup['options']> | undefined;
  const options: Checkup['options'] = () => (stored ??= readCheckedOptions(scope));
  const read = await Promise.all(
    wanted.map(async (name) => {
      const reasons: string[] = [];
      function explain(reason: string): null {
        reasons.push(reason);
        return null;
      }
      return { name, section: await SECTIONS[name]({ scope, options, now, explain }), reasons: reasons.toSorted() };
    }),
  );
  const unknown = asked.filter((name) => !Object.hasOwn(SECTIONS, name));
  const notices = new Set(read.flatMap(({ reasons }) => reasons));
  if (unknown.length > 0)
    notices.add(`There is no section ${unknown.join(' or ')}. The sections are: ${NAMES.join(', ')}.`);
  return {
    ...Object.fromEntries(unknown.map((name) => [name, null])),
    ...Object.fromEntries(read.map(({ name, section }) => [name, section])),
    ...(notices.size > 0 && { notice: [...notices].join(' ') }),
  };
}
