import type { Catalog } from '../catalog/catalog.js';
import { reportAbilities } from '../catalog/report.js';
import { near } from '../diagnostics/diagnostic.js';
import { messageOf, UnavailableError } from '../errors.js';
import { toolNameOf } from '../manifest/manifest.js';
import { framesOf } from './error-entry.js';
import type { Outcome } from './outcome.js';
import type { Site } from '../wordpress/site.js';

/** What the operator may know about a call, and an agent may not. */
export function explainForOperator(
  catalog: Catalog,
  site: Site,
  slug: string,
  outcome: Outcome,
  describe = messageOf,
): string | undefined {
  if (outcome.kind === 'unknown-tool') {
    const abilities = reportAbilities(catalog, site);
    const off = abilities.find((ability) => toolNameOf(ability.slug ?? '') === toolNameOf(slug));
    const guess = near(
      slug,
      abilities.flatMap((ability) => ability.slug ?? []),
    );
    return off
      ? `${slug} is off. ${off.problem ?? off.reason}`
      : `There is no ability ${slug}.${guess ? ` Did you mean ${guess}?` : ''}`;
  }
  if (outcome.kind === 'result') return outcome.warning && `Warning: ${outcome.warning}`;
  if (outcome.cause instanceof UnavailableError) return outcome.cause.advice;
  if (outcome.failure.code !== 'internal_error') return undefined;
  const mapFrame = catalog.snapshot().abilities.get(toolNameOf(slug))?.handler?.mapFrame;
  const own = framesOf(outcome.cause).flatMap((frame) =>
    mapFrame && mapFrame(frame) !== frame ? `  ${mapFrame(frame)}` : [],
  );
  return [describe(outcome.cause), ...own].join('\n');
}
