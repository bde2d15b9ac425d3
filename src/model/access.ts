// Two capabilities go in. Out comes what one call may see, which also notes what it did see, for the audit log.
import { AbilityError } from '../errors.js';
import { COST_CAPABILITY } from '../wordpress/users.js';
import type { ReadLog } from './privacy/read-log.js';

/** What one call's caller may see, and a note of what the call has touched. */
export interface Access {
  readonly seesPii: boolean;
  readonly seesCost: boolean;
  /** The personal columns and keys that were read in the clear, for the audit log. */
  readonly unmasked: Set<string>;
  /** The texts and numbers of the call's arguments. */
  readonly callerValues: Set<unknown>;
  /** What a handler has read. */
  readLog?: ReadLog;
  /** The relations that `explore` read, for the audit log. */
  readonly explored: Set<string>;
  /** For the access with which a declaration reads other relations: that of the caller. */
  readonly onBehalfOf?: Access;
  /** It stands even if a handler catches it. */
  refusal?: AbilityError;
}

export const createAccess = (seesPii: boolean, seesCost: boolean): Access => ({
  seesPii,
  seesCost,
  unmasked: new Set(),
  callerValues: new Set(),
  explored: new Set(),
});

export const NEEDS_COST = `This reads the cost of goods, which needs the WordPress capability ${COST_CAPABILITY}.`;

export function forbid(access: Access, message: string): never {
  throw (access.refusal ??= new AbilityError('forbidden', message));
}

/** Whether the caller may have this personal value. If so, the audit log will say that they did. */
export function reveals(access: Access, name: string): boolean {
  if (access.seesPii) access.unmasked.add(name);
  return access.seesPii;
}

/** The same for a value that its own row's key makes personal. No column's class guards it, so only the caller's own access counts. */
export const revealsByKey = (access: Access, name: string): boolean =>
  access.onBehalfOf ? revealsByKey(access.onBehalfOf, name) : reveals(access, name);
