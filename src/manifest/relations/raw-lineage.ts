// What is known of a raw column or a meta key by its name. A secret is refused here.
import type { Path } from '../../diagnostics/diagnostic.js';
import { typeOfSql } from '../../model/conversion.js';
import { classifyColumn, classifyKey, isLikelyPiiName, isSecretName } from '../../model/privacy/classifier.js';
import { matchCostName, type Classification } from '../../model/privacy/classifier.js';
import type { Fields } from '../../model/scope.js';
import type { Site } from '../../wordpress/site.js';
import { refuse } from './declaration.js';
import type { Lineage } from './lineage.js';

/** Where in a declaration a value is read, and whether it says `cost: true` there. */
export interface Place {
  readonly path: Path;
  readonly guardsCost?: boolean;
}

/** Refuses a secret, and a known cost that is not guarded. */
function toLineage(
  { path, guardsCost }: Place,
  name: string,
  { dataClass, cost }: Classification,
  offset?: number,
): Lineage {
  if (dataClass === 'secret' || (isSecretName(name) && cost !== 'known'))
    refuse(
      path,
      'secret-column',
      `${name} holds a secret, which no caller may see, even unmasked.`,
      'Remove it.',
      offset,
    );
  if (cost === 'known' && !guardsCost)
    refuse(path, 'secret-column', `${name} holds a cost.`, 'Read it in a column that has "cost: true".', offset);
  return {
    isRaw: true,
    isCost: cost === 'known',
    looksLikeCost: matchCostName(name) !== undefined,
    personal: dataClass === 'pii' ? name : undefined,
    looksPersonal: dataClass === 'likely-pii' || isLikelyPiiName(name),
    size: name.length,
  };
}

export const lineageOfKey = (
  place: Place,
  key: string,
  fields: Fields,
  isOfUsers: boolean,
  offset?: number,
): Lineage => ({
  ...toLineage(place, key, classifyKey(isOfUsers ? 'usermeta' : '', key, fields), offset),
  given: () => 'text',
  size: key.length + 200,
});

/** `table` is without its prefix, and `stored` gives its whole name if that is known. */
export function lineageOfRawColumn(
  place: Place,
  table: string,
  column: string,
  stored: (site: Site) => string | undefined,
  offset?: number,
): Lineage {
  return {
    ...toLineage(place, column, classifyColumn(table, column), offset),
    given: (site) => typeOfSql(site.columns.get(stored(site) ?? '')?.get(column)?.type),
  };
}
