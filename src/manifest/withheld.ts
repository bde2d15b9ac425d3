// What a manifest says about the masking of each output key, and under which keys the mask can therefore appear.
import { RECORD_KEYS } from '../answers/records.js';
import { valueAt, type JsonObject } from '../diagnostics/json.js';
import { holdsPersonal } from '../model/column.js';
import { isLikelyPiiName, type DataClass } from '../model/privacy/classifier.js';
import { isPersonal } from '../query/analysis.js';
import { classifyValue } from '../query/raw-classes.js';
import type { Manifest } from './manifest.js';
import { createRawContext, resultColumns } from './rules/result.js';
import { PERSONAL_RULES, type Draft } from './rules/rule.js';
import { allSchemas, entriesIn, listOf } from './schema-walk.js';
import { isDateSchema, type Shape } from './shape.js';

/** The output keys that the manifest declares not to be personal, whatever the engine takes them for. */
export const waivedKeys = ({ waive }: JsonObject): string[] =>
  listOf(waive).flatMap((waiver) =>
    PERSONAL_RULES.includes(String(valueAt(waiver, ['rule']))) ? String(valueAt(waiver, ['key'])) : [],
  );

/** Whether a partly redacted text could break this schema. */
export const constrainsText = (schema: JsonObject): boolean =>
  ['pattern', 'minLength', 'maxLength'].some((keyword) => keyword in schema) ||
  (schema.format !== undefined && schema.format !== 'money');

export const acceptsAnyText = ({ schemas }: Shape): boolean => !schemas.some(({ schema }) => constrainsText(schema));

/** Whether its schema makes this text a date or an amount. */
export const isAtomicText = ({ schemas, isMoney }: Shape, text: string): boolean =>
  isMoney ? /^-?[\d.,]+$/.test(text) : schemas.length === 1 && schemas.every(({ schema }) => isDateSchema(schema));

/** The lowest class that is redacted for a masked caller under this key. */
export function getThreshold(
  { waived, non_pii_fields: nonPiiFields }: Pick<Manifest, 'waived'> & { readonly non_pii_fields?: readonly string[] },
  key: string,
  shape?: Shape,
): DataClass {
  if (waived.includes(key)) return 'secret';
  if (nonPiiFields?.some((field) => field.toLowerCase() === key.toLowerCase())) return 'pii';
  return shape && !shape.mayBeText ? 'likely-pii' : 'unproved';
}

/** The output keys beside `pii_fields` under which the engine may put the mask. */
export function withheldKeys(draft: Draft, isBuiltIn: boolean): string[] {
  const { data, analysis, output, fields, model } = draft;
  if (!analysis) {
    const ofRelations = [...(isBuiltIn ? [] : model.relations.values())].flatMap(({ columns }) =>
      Object.keys(columns).filter((name) => holdsPersonal(columns[name])),
    );
    const declaredKeys = allSchemas(isBuiltIn ? {} : data.output_schema).flatMap(({ schema }) =>
      entriesIn(schema.properties).map(([key]) => key),
    );
    const fieldNames = Object.values(fields).flatMap((fieldsOfRelation) => Object.keys(fieldsOfRelation));
    return [...new Set([...RECORD_KEYS, ...fieldNames, ...ofRelations, ...declaredKeys.filter(isLikelyPiiName)])];
  }
  const context = createRawContext(draft, analysis);
  return resultColumns(analysis, output)
    .filter(({ value, shape }) => {
      const { dataClass, cost } = classifyValue(context, value, () => ({ dataClass: 'pii' }));
      const isKeyed = value.origins.some(({ table, column }) => !table.relation && column.endsWith('value'));
      const isRedactable = dataClass === 'unproved' ? shape.mayBeText : dataClass !== 'non-pii';
      return isRedactable || isKeyed || cost !== undefined || value.origins.some(isPersonal);
    })
    .map(({ key }) => key);
}
