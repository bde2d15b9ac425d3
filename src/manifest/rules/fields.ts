import type { Problem } from '../../diagnostics/diagnostic.js';
import { fullNameOf } from '../../model/model.js';
import { isSecretName, matchPiiKey, matchRestrictedKey } from '../../model/privacy/classifier.js';
import type { Fields } from '../../model/scope.js';
import { SHOP_RELATIONS } from '../../woocommerce/relations.js';

/** A field may be older than one of our later columns, and then keeps its name. */
const isReleased = (relation: string, name: string): boolean =>
  SHOP_RELATIONS.some(
    (one) => one.name === fullNameOf(relation) && Object.hasOwn(one.columns, name) && !one.columns[name]?.isLater,
  );

/** For the config's `fields` and a manifest's alike. `known` are the config's, which a manifest cannot loosen. */
export function checkFields(fields: Fields = {}, known: Fields = {}): Problem[] {
  const personal = [known, fields].flatMap((all) =>
    Object.values(all).flatMap((own) => Object.values(own).filter((field) => field.personal)),
  );
  return Object.entries(fields).flatMap(([relation, own]) =>
    Object.entries(own).flatMap(([name, { meta, personal: isPersonal }]): Problem[] => {
      const problem = (message: string, fix: string, ...more: string[]): Problem[] => [
        { rule: 'invalid-field', path: ['fields', relation, name, ...more], message, fix },
      ];
      if (!/^[a-z][a-z\d_]{0,63}$/.test(name))
        return problem(
          `"${name}" cannot be a column's name.`,
          'Use lower-case letters, digits and _, with a letter first.',
        );
      if (isReleased(relation, name) || name === 'currency')
        return problem(`${relation} has a column ${name} already.`, 'Give the field another name.');
      if (matchRestrictedKey(meta) ?? isSecretName(meta))
        return problem(`${meta} holds a secret or a cost, which no field may show.`, 'Remove the field.', 'meta');
      const isKnown = matchPiiKey(meta) ?? personal.some((field) => field.meta.toLowerCase() === meta.toLowerCase());
      return isKnown && !isPersonal
        ? problem(`${meta} holds personal data.`, 'Remove "personal: false".', 'personal')
        : [];
    }),
  );
}
