// What `discover` works from: a site, a way to read it, and the model that it has so far.
import type { OpenShop } from '../hosting/shop.js';
import { operatorScope } from '../manifest/check-database.js';
import type { ModelScope } from '../model/model.js';
import { withDeadline } from '../pipeline/deadline.js';
import type { Site } from '../wordpress/site.js';
import type { Rows, Sql } from '../wordpress/sql.js';
import { readDefinitions, type Definitions } from './acf.js';
import { findCovered, type Covered } from './covered.js';

export interface Survey {
  readonly scope: ModelScope;
  readonly covered: Covered;
  readonly definitions: Definitions;
}

/** For each statement. The control connection allows too little for a large site. */
const LIMIT_MS = 30_000;

export async function openSurvey({ database, catalog }: OpenShop, site: Site): Promise<Survey> {
  const { model, declarations } = catalog.snapshot();
  const bounds = { party: { userId: 0, slug: 'discover' }, limitMs: LIMIT_MS, whyLate: database.whyLate };
  const rows: Rows = <Row>({ text }: Sql) =>
    withDeadline(bounds, async (deadline) => (await database.read({ sql: text }, deadline)).rows as Row[]);
  const scope = { ...operatorScope({ database, site }, model), rows };
  return { scope, covered: await findCovered(scope, declarations), definitions: await readDefinitions(scope) };
}
