import { randomUUID } from 'node:crypto';
import type { Ability } from '../catalog/ability.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Settings } from '../config/config.js';
import { holdsInfinity } from '../diagnostics/json.js';
import { AbilityError, codeOf, UnavailableError, type ErrorCode } from '../errors.js';
import { drawingOf } from '../manifest/drawing.js';
import { drawingOfQuestion } from '../manifest/explore.js';
import { toolNameOf } from '../manifest/manifest.js';
import { inputFor } from '../manifest/uses.js';
import { withNotice } from '../manifest/zeros.js';
import { createAccess, type Access } from '../model/access.js';
import { listLeaves } from '../model/privacy/read-log.js';
import type { AuditLog, LogEntry } from '../state/audit-log.js';
import { MINUTES_A_DAY, type Store } from '../state/store.js';
import type { Database } from '../wordpress/database.js';
import type { Site } from '../wordpress/site.js';
import { can, COST_CAPABILITY, PII_CAPABILITY, type User } from '../wordpress/users.js';
import { curate } from './curate.js';
import { Cancelled } from './deadline.js';
import { errorEntry, ResultTooLarge } from './error-entry.js';
import { createMasker, describeRedactedKeys, maskError } from './mask.js';
import { limitOpenCalls } from './open-calls.js';
import { failureOf, isForCaller, NOT_AVAILABLE, RateLimited, type Outcome } from './outcome.js';
import type { Runner } from './run.js';

/** A signed-in user, and the site as it was when they were checked. */
export interface Caller {
  readonly user: User;
  readonly site: Site;
  /** The OAuth client that calls for them. */
  readonly client?: { readonly id: string; readonly name: string };
}

/** A user of the hub, and the shop where they signed in. */
export interface Asker extends Caller {
  readonly shop: string;
}

export interface Call {
  readonly caller: Caller;
  readonly toolName: string;
  readonly input: unknown;
  readonly via: 'http' | 'stdio' | 'console' | 'cli';
  readonly signal?: AbortSignal;
  /** For one part of a hub call. */
  readonly hub?: {
    /** The part's share of the size limit, which a list or report that can cut itself keeps to. */
    readonly maxBytes: number;
    /** Who asked, if they signed in. The call shows only what both they and the caller may see. */
    readonly asker?: Asker;
  };
}

export interface Pipeline {
  /** The one way in. It never rejects. */
  call(call: Call): Promise<Outcome>;
  /** What a call of this ability has shown to be wrong with it, since it was last loaded. */
  warningFor(slug: string | null): string | undefined;
  /** Resolves when no call is running. */
  idle(): Promise<void>;
}

export interface PipelineParts {
  readonly settings: Settings;
  readonly catalog: Catalog;
  readonly store: Store;
  readonly database: Database;
  readonly log: AuditLog;
}

const AUDITED_AS: Partial<Record<ErrorCode, string>> = {
  forbidden: 'denied',
  rate_limited: 'rate_limited',
  invalid_input: 'invalid_input',
};
const TOO_LARGE = 'An argument holds a number that is too large. Leave a bound out to have none.';

/** An ability that asks for one of these two may use that data freely, so a user of the hub must hold it as well. */
export const isOpenTo = (asker: Caller | undefined, capability: string): boolean =>
  !asker || ![PII_CAPABILITY, COST_CAPABILITY].includes(capability) || can(asker.site, asker.user, capability);

const holds = ({ caller: { site, user }, hub }: Call, capability: string): boolean =>
  can(site, user, capability) && isOpenTo(hub?.asker, capability);

export function createPipeline({ settings, catalog, store, database, log }: PipelineParts): Pipeline {
  const { limits } = settings;
  const calls = new Set<Promise<Outcome>>();
  const openCall = limitOpenCalls(limits.max_open_calls);
  const redactedKeys = new WeakMap<Ability['manifest'], readonly string[]>();
  let runner: Promise<Runner> | undefined;

  function gate(call: Call, ability: Ability): void {
    const lacking = [settings.server.capability, ability.capability].find((capability) => !holds(call, capability));
    if (lacking) throw new AbilityError('forbidden', `This needs the WordPress capability ${lacking}.`);
  }

  async function limit({ site, user }: Caller, { manifest: { slug, rate_limit: own } }: Ability): Promise<void> {
    const quota = {
      userId: user.id,
      slug,
      perMinute: own?.per_minute ?? limits.per_minute,
      perDay: own?.per_day ?? limits.per_day,
    };
    const now = Date.now();
    const spent = await store.takeCall(site.key, quota, Math.floor(now / 60_000));
    if (!spent) return;
    const [allowed, windowMs] = spent === 'day' ? [quota.perDay, MINUTES_A_DAY * 60_000] : [quota.perMinute, 60_000];
    const retryAfter = Math.ceil((windowMs - (now % windowMs)) / 1000);
    throw new RateLimited(
      `The limit of ${allowed} calls a ${spent} on this tool is used up. Try again in ${retryAfter} seconds.`,
      retryAfter,
    );
  }

  /** The shop's lists and reports wait for the first call, as listing tools and most commands need neither. */
  const loadRunner = (): Promise<Runner> =>
    (runner ??= import('./run.js').then(({ createRunner }) => createRunner(database, store)));

  /** Every step but the audit. */
  async function answer(call: Call, ability: Ability, access: Access): Promise<Outcome> {
    const { caller, signal } = call;
    const { site, user } = caller;
    const { manifest } = ability;
    gate(call, ability);
    const closeCall = openCall({ userId: user.id, slug: manifest.slug });
    try {
      await limit(caller, ability);
      const { input, notice } = inputFor(manifest, call.input, site);
      if (holdsInfinity([call.input, input])) throw new AbilityError('invalid_input', TOO_LARGE);
      const limitMs = manifest.timeout_ms ?? limits.timeout_ms;
      const run = await loadRunner();
      const maxBytes = Math.min(limits.max_result_bytes, call.hub?.maxBytes ?? Infinity);
      for (const value of listLeaves(call.input)) if (value) access.callerValues.add(value);
      const result = await run(ability, { site, userId: user.id, access, input, limitMs, maxBytes, signal }).catch(
        (error: unknown) => {
          throw maskError(error, ability, access);
        },
      );
      const masker = createMasker(ability, access);
      const data = withNotice(curate(manifest, result, site, access, masker), notice);
      const text = JSON.stringify(data);
      if (Buffer.byteLength(text) > limits.max_result_bytes) throw new ResultTooLarge(limits.max_result_bytes);
      return {
        kind: 'result',
        data,
        text,
        drawing: manifest.explore ? drawingOfQuestion(manifest.label, input) : drawingOf(manifest, input),
        warning: reportRedactedKeys(call, ability, [...masker.redactedKeys]),
      };
    } finally {
      closeCall();
    }
  }

  /** Tells an author what was redacted that their manifest does not declare. A server logs that once for each ability. */
  function reportRedactedKeys({ via }: Call, { manifest }: Ability, keys: readonly string[]): string | undefined {
    if (keys.length === 0 || manifest.isBuiltIn || manifest.explore) return undefined;
    const known = redactedKeys.get(manifest);
    redactedKeys.set(manifest, [...new Set([...(known ?? []), ...keys])]);
    if (!known && via !== 'cli')
      log.note({
        level: 'warn',
        channel: 'core.mcp.register',
        event: 'output_redacted',
        slug: manifest.slug,
        fields: keys,
      });
    return describeRedactedKeys(keys);
  }

  async function auditedCall(call: Call): Promise<Outcome> {
    const startedAt = performance.now();
    const { user, site } = call.caller;
    const asker = call.hub?.asker;
    const { client } = asker ?? call.caller;
    const ability = catalog.snapshot().abilities.get(call.toolName);
    // A name that no ability has is the caller's own text, and stays out of the log.
    const who = {
      user_id: user.id,
      slug: ability?.manifest.slug ?? null,
      request_id: randomUUID(),
      via: call.via,
      ...(call.hub && { hub: true, hub_shop: asker?.shop, hub_user_id: asker?.user.id }),
      client_id: client?.id,
      client: client?.name,
    };
    const access = createAccess(holds(call, PII_CAPABILITY), holds(call, COST_CAPABILITY));
    const more: LogEntry[] = [];
    let outcome: Outcome = { kind: 'unknown-tool', message: NOT_AVAILABLE };
    let verdict: { outcome: string; code?: string } = { outcome: 'denied', code: 'unknown_tool' };

    try {
      if (ability && !catalog.whyUnavailable(site, ability)) {
        outcome = await answer(call, ability, access);
        verdict = { outcome: 'success' };
      }
    } catch (error) {
      const failure = failureOf(error, who.request_id);
      outcome = { kind: 'failure', failure, cause: error };
      verdict = {
        outcome: AUDITED_AS[failure.code] ?? 'error',
        code: error instanceof Cancelled ? 'cancelled' : failure.code,
      };
      if (!isForCaller(error) || error instanceof UnavailableError)
        more.push(errorEntry(error, who, ability?.handler?.mapFrame));
    }

    if (access.unmasked.size > 0)
      more.push({ level: 'warn', channel: 'core.mcp.pii_unmask', ...who, fields: [...access.unmasked] });

    try {
      const level = verdict.outcome === 'error' ? 'warn' : 'info';
      const relations = access.explored.size > 0 ? [...access.explored].toSorted() : undefined;
      const latency = Math.round((performance.now() - startedAt) * 10) / 10;
      await log.write(
        { level, channel: 'core.mcp.execute', ...who, ...verdict, relations, latency_ms: latency },
        ...more,
      );
      return outcome;
    } catch (error) {
      console.error(
        `Call ${who.request_id} was refused: the audit log in ${settings.state_dir} cannot be written (${codeOf(error)}).`,
      );
      return { kind: 'failure', failure: failureOf(undefined, who.request_id), cause: error };
    }
  }

  return {
    call(call) {
      const outcome = auditedCall(call);
      calls.add(outcome);
      return outcome.finally(() => calls.delete(outcome));
    },
    warningFor(slug) {
      const ability = catalog.snapshot().abilities.get(toolNameOf(slug ?? ''));
      const keys = ability && redactedKeys.get(ability.manifest);
      return keys && describeRedactedKeys(keys);
    },
    async idle() {
      while (calls.size > 0) await Promise.allSettled(calls);
    },
  };
}
