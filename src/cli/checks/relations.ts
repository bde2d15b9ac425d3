import { formatPosition } from '../../diagnostics/format.js';
import { counted } from '../../diagnostics/terminal.js';
import { packsAmiss, packsOn } from '../../discovery/covered.js';
import { findSubjects } from '../../discovery/subjects.js';
import { openSurvey } from '../../discovery/survey.js';
import { AbilityError, codeOf } from '../../errors.js';
import type { OpenShop } from '../../hosting/shop.js';
import { samplePlainColumns } from '../../manifest/relations/check-database.js';
import type { Site } from '../../wordpress/site.js';
import { ok, warning, type Finding } from './finding.js';

/** The user's own relations: which are off, and whether what they call plain looks it. */
export async function checkRelations({ catalog, database }: OpenShop, site: Site): Promise<Finding[]> {
  const { model, declarations, failures } = catalog.snapshot();
  const findings = failures.flatMap(({ relation, effect, reason }) =>
    relation && effect === 'replaced' ? ok('relations', reason) : [],
  );
  for (const declaration of declarations) {
    const reason = model.relations.get(declaration.name)?.whyOff(site);
    if (reason) findings.push(ok('relations', `Off: ${declaration.name}. ${reason}`));
    try {
      for (const found of await samplePlainColumns(declaration, model, { database, site }))
        findings.push(warning('relations', `${found.message} (${formatPosition(found)})`, found.fix));
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      findings.push(
        warning(
          'relations',
          `The database refuses ${declaration.name} (${codeOf(error)}).`,
          'flavor-mcp validate --db',
        ),
      );
    }
  }
  return findings;
}

/** Which packs are on, and how much of the site no relation covers. */
export async function checkCoverage(shop: OpenShop, site: Site): Promise<Finding[]> {
  const packs = await packsOn(site);
  const findings = packs.length > 0 ? [ok('packs', `These are on: ${packs.join(', ')}.`)] : [];
  findings.push(...(await packsAmiss(site)).map((reason) => ok('packs', reason)));
  try {
    const { postTypes, tables, extensions } = await findSubjects(await openSurvey(shop, site));
    const counts = [
      [postTypes.length, 'post type'],
      [tables.length, 'table'],
      [extensions.flatMap(({ fields }) => fields).length, 'meta key'],
    ] as const;
    const found = counts.flatMap(([count, kind]) => (count > 0 ? counted(count, kind) : []));
    if (found.length > 0)
      findings.push(ok('discover', `No relation covers ${found.join(', ')}. To list them:`, 'flavor-mcp discover'));
  } catch (error) {
    if (codeOf(error) === undefined && !(error instanceof AbilityError)) throw error;
    findings.push(ok('discover', 'What no relation covers could not be counted.', 'flavor-mcp discover'));
  }
  return findings;
}
