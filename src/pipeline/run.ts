import type { Ability } from '../catalog/ability.js';
import type { JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import type { Access } from '../model/access.js';
import { explore } from '../model/explore/explore.js';
import { ReadLog } from '../model/privacy/read-log.js';
import type { Store } from '../state/store.js';
import { createScope } from '../woocommerce/settings.js';
import { isStatementTimeout } from '../wordpress/connection-errors.js';
import type { Database } from '../wordpress/database.js';
import { keepFresh } from '../wordpress/fresh.js';
import { createReaders, original } from '../wordpress/knex.js';
import type { Site } from '../wordpress/site.js';
import { createContext } from './context.js';
import { timedOut, withDeadline } from './deadline.js';
import { ResultTooLarge } from './error-entry.js';
import { runSql } from './run-sql.js';
import { createColumnLoader } from './table-columns.js';

/** Markup, masks and undeclared columns make a statement's rows smaller on their way out, but hardly by more than this. */
const RAW_TO_RESULT = 64;
const LEAST_RAW_BYTES = 2 ** 24;

export interface Run {
  readonly site: Site;
  readonly userId: number;
  readonly access: Access;
  readonly input: JsonObject;
  readonly limitMs: number;
  readonly maxBytes: number;
  readonly signal?: AbortSignal;
}

/** Runs an ability's statement or handler. What it gives is not yet curated or masked. */
export type Runner = (ability: Ability, run: Run) => Promise<unknown>;

export function createRunner(database: Database, store: Store): Runner {
  const { whyLate } = database;
  const readers = createReaders(database);
  const loadColumns = createColumnLoader(database);
  const secretOf = keepFresh((site) => store.secret(site, 'customer-key'));

  return ({ manifest, handler, model }, { site, userId, access, input, limitMs, maxBytes, signal: cancel }) =>
    withDeadline({ party: { userId, slug: manifest.slug }, limitMs, cancel, whyLate }, async (deadline) => {
      if (handler) deadline.onEnd(handler.hold());
      try {
        const secret = await secretOf(site.key);
        const scope = createScope({
          site,
          access,
          secret,
          maxBytes,
          model,
          rows: readers.rowsFor(deadline),
        });
        if (manifest.explore) return await explore(scope, manifest.explore, input);
        if (manifest.query)
          return await runSql(manifest, manifest.query, input, scope, loadColumns, (statement) =>
            readers.read(statement, deadline, {
              bytes: Math.max(maxBytes * RAW_TO_RESULT, LEAST_RAW_BYTES),
              error: () => new ResultTooLarge(maxBytes),
            }),
          );
        if (!handler) return undefined;
        access.readLog = new ReadLog(access.callerValues, handler.history);
        const call = { manifest, handler, input, loadColumns };
        const runHandler = handler.getFunction(access.seesCost);
        return await runHandler(input, createContext(scope, userId, call, readers, deadline));
      } catch (error) {
        if (access.refusal) throw access.refusal;
        if (isStatementTimeout(error)) throw timedOut(limitMs);
        const cause = original(error);
        if (!(cause instanceof AbilityError)) throw error;
        // Our own message, which passed through Knex.
        if (cause !== error) access.readLog?.nonPii.add(cause.message);
        throw cause;
      }
    });
}
