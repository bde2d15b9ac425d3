// One list of tools for many shops. Each part of a call goes through that shop's own pipeline.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ability } from '../catalog/ability.js';
import { isObject, type JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import type { Host } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import type { Drawing } from '../manifest/drawing.js';
import { mergedDescription } from '../manifest/explore.js';
import type { Prompt } from '../manifest/prompt.js';
import type { Tool } from '../manifest/tool.js';
import { errorEntry, ResultTooLarge } from '../pipeline/error-entry.js';
import { failureOf, isForCaller, NOT_AVAILABLE, type Outcome } from '../pipeline/outcome.js';
import { isOpenTo, type Asker, type Call } from '../pipeline/pipeline.js';
import { chosenIn } from './choose.js';
import { hubPromptOf, hubToolOf, SHOPS_LIST } from './hub-tool.js';
import { memberOf, type Member } from './member.js';
import { askMember, shareOf, withinLimit } from './parts.js';
import { describeMember, SHOPS_LIST_TOOL } from './shops-list.js';

/** How long a list waits for a slow shop, once another has answered. */
const LIST_PATIENCE_MS = 1500;

/** Over stdio there is no `asker`: whoever starts the process can read the config. */
export type HubCall = Omit<Call, 'caller' | 'hub'> & { readonly asker: Asker | undefined };

interface HubOffer {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
}

export interface Hub {
  list(this: void, asker: Asker | undefined): Promise<HubOffer>;
  /** The list as last known, for watching. It wakes no shop that rests. */
  glance(this: void, asker: Asker | undefined): HubOffer;
  /** It never rejects. */
  call(call: HubCall): Promise<Outcome>;
}

/** In order of name. */
const firstOfEachName = <T extends { readonly name: string }>(all: readonly T[]): T[] =>
  [...new Map(all.toReversed().map((one) => [one.name, one])).values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));

export function createHub({ shops, config, log }: Host): Hub {
  const known = new WeakMap<OpenShop, Member>();

  const members = (): Member[] =>
    shops().flatMap((shop) => {
      const { name, signIn } = shop.config;
      if (name === undefined || !signIn) return [];
      const member = known.get(shop) ?? memberOf(shop, name, signIn);
      known.set(shop, member);
      return member;
    });

  function knownOffer(asker: Asker | undefined): HubOffer {
    const all = members();
    const callableIn = (member: Member): Ability[] =>
      member.offered().filter(({ capability }) => isOpenTo(asker, capability));
    const namesakesOf = (name: string): Tool[] => all.flatMap((member) => member.mayOffer(name)?.tool ?? []);
    const offered = all.flatMap(callableIn).map(({ tool }) => tool);
    const descriptionOf = (name: string): string =>
      mergedDescription(offered.flatMap((tool) => (tool.name === name ? tool.description : [])));
    const tools = firstOfEachName(offered).map((tool) =>
      hubToolOf({ ...tool, description: descriptionOf(tool.name) }, namesakesOf(tool.name)),
    );
    const prompts = firstOfEachName(all.flatMap((member) => member.promptsWith(callableIn(member))));
    return { tools: [SHOPS_LIST_TOOL, ...tools], prompts: prompts.map(hubPromptOf) };
  }

  function resultOf(parts: readonly object[], drawing: Drawing): Outcome {
    const maxBytes = config().limits.max_result_bytes;
    const data = { shops: parts };
    const text = JSON.stringify(data);
    if (Buffer.byteLength(text) > maxBytes) throw new ResultTooLarge(maxBytes);
    return { kind: 'result', data, text, drawing };
  }

  async function listShops(input: JsonObject): Promise<Outcome> {
    if (Object.keys(input).length > 0)
      throw new AbilityError('invalid_input', 'This tool has no arguments. Send none.');
    return resultOf(await Promise.all(members().map(describeMember)), {
      title: SHOPS_LIST_TOOL.title,
      view: { rows: 'shops' },
    });
  }

  async function fanOut({ asker, ...call }: HubCall, { shop, ...input }: JsonObject): Promise<Outcome> {
    const all = members();
    const able = all.filter((member) => member.mayOffer(call.toolName));
    if (able.length === 0) return { kind: 'unknown-tool', message: NOT_AVAILABLE };
    const names = chosenIn(
      shop,
      all.map(({ name }) => name),
    );
    const chosen = names ? all.filter(({ name }) => names.includes(name)) : able;
    const maxBytes = config().limits.max_result_bytes;
    const hub = { asker, maxBytes: shareOf(maxBytes, chosen.length) };
    if (call.signal) setMaxListeners(0, call.signal);
    const asked = chosen.map((member) => askMember(member, { ...call, input, hub }, names !== undefined));
    const parts = (await Promise.all(asked)).flat();
    if (parts.length === 0) return { kind: 'unknown-tool', message: NOT_AVAILABLE };
    const [drawing = { title: call.toolName, view: {} }] = parts.flatMap(({ outcome }) =>
      outcome.kind === 'result' ? outcome.drawing : [],
    );
    return resultOf(withinLimit(parts, maxBytes), drawing);
  }

  async function answer(call: HubCall): Promise<Outcome> {
    const input = call.input ?? {};
    if (!isObject(input)) throw new AbilityError('invalid_input', 'The arguments must be a JSON object.');
    return call.toolName === SHOPS_LIST.toolName ? listShops(input) : fanOut(call, input);
  }

  /** The parts are audited in their shops. The hub has an entry of its own for what it answers or refuses itself. */
  async function audited(call: HubCall): Promise<Outcome> {
    const [startedAt, requestId] = [performance.now(), randomUUID()];
    const { asker, toolName, via } = call;
    const isOwn = toolName === SHOPS_LIST.toolName;
    const outcome = await answer(call).catch((error: unknown): Outcome => {
      if (!isForCaller(error)) log.note(errorEntry(error, { request_id: requestId }));
      return { kind: 'failure', failure: failureOf(error, requestId) };
    });
    if (outcome.kind === 'result' && !isOwn) return outcome;

    const slug = isOwn
      ? SHOPS_LIST.slug
      : members()
          .find((one) => one.mayOffer(toolName))
          ?.mayOffer(toolName)?.manifest.slug;
    const entry = {
      shop: asker?.shop,
      user_id: asker?.user.id,
      slug: slug ?? null,
      request_id: requestId,
      via,
      hub: true,
      client_id: asker?.client?.id,
      client: asker?.client?.name,
      ...verdictOn(outcome),
      latency_ms: Math.round((performance.now() - startedAt) * 10) / 10,
    };
    return log.write({ level: 'info', channel: 'core.mcp.execute', ...entry }).then(
      () => outcome,
      (cause: unknown) => ({ kind: 'failure', failure: failureOf(undefined, requestId), cause }),
    );
  }

  return {
    call: audited,
    async list(asker) {
      const signIns = members().map((member) => member.signIn());
      const settled = Promise.allSettled(signIns);
      const patience = Promise.any(signIns).then(() => sleep(LIST_PATIENCE_MS, undefined, { ref: false }));
      await Promise.race([settled, patience.catch(() => {})]);
      return knownOffer(asker);
    },
    glance(asker) {
      for (const member of members()) member.recheck();
      return knownOffer(asker);
    },
  };
}

function verdictOn(outcome: Outcome): { outcome: string; code?: string } {
  if (outcome.kind === 'result') return { outcome: 'success' };
  if (outcome.kind === 'unknown-tool') return { outcome: 'denied', code: 'unknown_tool' };
  const { code } = outcome.failure;
  return { outcome: code === 'invalid_input' ? code : 'error', code };
}
