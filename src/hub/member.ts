import { admit } from '../auth/auth.js';
import { createPasswords, type Credentials } from '../auth/passwords.js';
import { Refusal } from '../auth/refusal.js';
import type { Ability } from '../catalog/ability.js';
import { whyNotAllowed } from '../catalog/patterns.js';
import { AbilityError } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import type { Prompt } from '../manifest/prompt.js';
import type { Caller } from '../pipeline/pipeline.js';
import { whyNotInHub } from './hub-tool.js';

/** A shop as the hub sees it: through its `sign_in` user. */
export interface Member {
  readonly name: string;
  readonly shop: OpenShop;
  /** Checks the credentials anew, as the shop's own endpoint does for each request. */
  signIn(): Promise<Caller>;
  /** The same, unless the shop is resting. It does not count as using the shop. */
  recheck(): void;
  /** What it offered when it last answered. That is good for a list of tools, and never for a call. */
  offered(): Ability[];
  /** Its prompts for one who can call these abilities, as it last answered. */
  promptsWith(callable: readonly Ability[]): Prompt[];
  /** The ability, unless the config alone shows that the shop does not offer it. */
  mayOffer(toolName: string): Ability | undefined;
}

export function memberOf(shop: OpenShop, name: string, credentials: Credentials): Member {
  const { config, catalog, database } = shop;
  // Its own, so that failures at the shop's endpoint cannot lock the hub out. Nobody can guess through it.
  const passwords = createPasswords(database.control, { current: shop.quietSite, anew: shop.quietSite }, Infinity);
  let last: Caller | undefined;
  let isRechecking = false;

  async function check(): Promise<Caller> {
    try {
      return (last = admit(config, await passwords.signIn(credentials, 'hub')));
    } catch (error) {
      if (error instanceof Refusal) last = undefined;
      throw error;
    }
  }

  return {
    name,
    shop,
    signIn() {
      shop.use();
      return check().catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        shop.refusals.record(error.code);
        throw new AbilityError('forbidden', `This shop refused its "sign_in" user. ${error.message}`);
      });
    },
    recheck() {
      if (isRechecking || shop.isResting()) return;
      isRechecking = true;
      void Promise.allSettled([check()]).then(() => (isRechecking = false));
    },
    offered: () => (last ? catalog.offeredTo(last.site, last.user).filter(({ tool }) => !whyNotInHub(tool)) : []),
    promptsWith: (callable) => (last ? catalog.promptsWith(last.site, callable) : []),
    mayOffer(toolName) {
      const ability = catalog.snapshot().abilities.get(toolName);
      if (!ability || config.ai_access === false) return undefined;
      return (whyNotInHub(ability.tool) ?? whyNotAllowed(config.abilities.allow, ability.manifest.slug))
        ? undefined
        : ability;
    },
  };
}
