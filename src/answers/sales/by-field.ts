// The group by one of the shop's own fields, of its orders or of its products.
import { AbilityError } from '../../errors.js';
import { shortText } from '../../model/planner.js';
import { show } from '../../model/show.js';
import { valueOfField, valueOnLine, type OwnField } from '../filters/own-fields.js';
import type { Grouping } from './grouping.js';

/** Lines without the field share the null key with what is on no line. */
export function byField(field: OwnField): Grouping {
  const { name, owner, type } = field;
  if (type === 'list')
    throw new AbilityError(
      'invalid_input',
      `${name} is a list, so it is no group. Filter by one of its items, with field: "${name}:item".`,
    );
  return {
    needsLines: owner === 'products',
    split: ({ ledger, ofLine }) => ({
      key:
        owner === 'products' && ofLine
          ? ofLine((line) => shortText(valueOnLine(field, line), 100))
          : ledger.ofOrder('field', (o) => shortText(valueOfField(field, o.id), 100)),
    }),
    label({ key }, { revenue }) {
      const shown = key === null ? null : String(show(revenue.scope, type, key, undefined));
      return { key: shown, label: shown ?? `No ${name}` };
    },
  };
}
