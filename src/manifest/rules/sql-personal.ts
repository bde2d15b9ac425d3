// The rules on PII in raw tables. They tell the author what the engine will redact or refuse at the call.
import { classifyKey, isAtLeast, matchPiiColumn, matchPiiKey } from '../../model/privacy/classifier.js';
import { relationsIn, type Origin } from '../../query/analysis.js';
import { classifyOrigin, classifyValue, getRawOrigins, getTableName, isKeyName } from '../../query/raw-classes.js';
import type { RawContext } from '../../query/raw-classes.js';
import { isKeyedValue, isUnknown, keysOf, mayBeSecret, testsNear } from '../../query/raw.js';
import { nameOf, textOfString, type Token } from '../../wordpress/sql-tokens.js';
import { getThreshold } from '../withheld.js';
import { createRawContext, unmaskedColumns, type ResultColumn } from './result.js';
import { inSql, type Draft, type Violation, type Rule } from './rule.js';

/** Whether the statement plainly names a column or a key that is certain to be PII. */
function isCertainPii(context: RawContext, origin: Origin): boolean {
  const { analysis } = context;
  if (analysis.isRoundabout || origin.isRoundabout) return false;
  if (!isKeyedValue(origin)) return matchPiiColumn(getTableName(context, origin.table), origin.column) === 'certain';
  return keysOf(analysis, origin).tests.some(
    (test) =>
      testsNear(analysis, origin).includes(test) &&
      test.constants.some(
        (key) =>
          key.kind === 'string' &&
          matchPiiKey(textOfString(key)) === 'certain' &&
          test.subject.origins.every(({ token }) => token.offset < key.offset),
      ),
  );
}

/** Whether the key of a meta or option value can be a sensitive one that the statement does not spell out. */
function hasOpenKey(context: RawContext, origin: Origin): boolean {
  if (!isKeyedValue(origin)) return false;
  const { tests, isBounded } = keysOf(context.analysis, origin);
  const isSensitive = (key: unknown): boolean => {
    const { dataClass, cost } = classifyKey(getTableName(context, origin.table), String(key), context.fields);
    return isAtLeast(dataClass, 'pii') || cost === 'known';
  };
  const mayBeSensitive = (token: Token, isPattern: boolean): boolean => {
    if (token.kind === 'string') {
      const pattern = textOfString(token);
      if (!isPattern) return isSensitive(pattern) && !classifyOrigin(context, origin);
      return /^\\?_?%/.test(pattern) || isSensitive(pattern.replaceAll('\\', '').replaceAll('%', 'x'));
    }
    if (token.kind === 'number') return !isPattern && token.text === '0';
    const choices = context.inputs[nameOf(token)] as unknown[] | undefined;
    return choices !== undefined && (choices.length === 0 || choices.some(isSensitive));
  };
  return (
    !isBounded || tests.some(({ is, constants }) => constants.some((token) => mayBeSensitive(token, is === 'like')))
  );
}

function checkColumn(draft: Draft, context: RawContext, { key, value, shape }: ResultColumn): Violation | undefined {
  const { analysis } = context;
  // An unknown relation is an error of its own.
  const origins = getRawOrigins(context, value).filter(({ table }) => table.token.kind !== 'relation');
  const threshold = getThreshold({ ...draft, waived: [] }, key, shape);
  const findRedacted = (...classes: string[]): Origin | undefined =>
    origins.find((origin) => {
      const { dataClass = origin.flow ? 'non-pii' : 'unproved' } = classifyOrigin(context, origin) ?? {};
      return classes.includes(dataClass) && isAtLeast(dataClass, threshold) && !isUnknown(origin);
    });
  const report = ({ token }: Origin, rule: string, message: string, fix: string): Violation =>
    inSql(token, rule, message, fix, key);
  const waiveFix = `Add ${key} to pii_fields, or waive this rule for it with a reason.`;
  const vouchFix = `Add ${key} to pii_fields, or to non_pii_fields if you know that it holds no PII.`;

  const certain = threshold === 'pii' ? undefined : origins.find((origin) => isCertainPii(context, origin));
  if (certain) {
    const message = `${certain.column} is personal data, and goes out as "${key}", which pii_fields does not list.`;
    return report(certain, 'sql-personal-column', message, waiveFix);
  }
  const open = analysis.problem ? undefined : origins.find((origin) => hasOpenKey(context, origin));
  const known = findRedacted('pii');
  const likely = known ?? findRedacted('likely-pii');
  if (likely && likely !== open) {
    const message = `${likely.column} ${threshold === 'pii' ? 'is PII, which non_pii_fields cannot change' : 'is likely to hold personal data here'}, so "${key}" is redacted for masked callers.`;
    return report(likely, 'sql-personal-likely', message, known ? waiveFix : vouchFix);
  }
  if (analysis.problem) return undefined;
  // Beside a relation, a name that nothing has is an error of its own.
  const isReported = ({ table }: Origin): boolean => table.name === '' && relationsIn(analysis).length > 0;
  const unknown = origins.find((origin) => isUnknown(origin) && !isReported(origin));
  if (unknown)
    return report(
      unknown,
      'sql-unknown-origin',
      `It is not known which column goes out as "${key}", so it is redacted for ${origins.some(mayBeSecret) ? 'every caller' : 'masked callers'}.`,
      'Name each column in place of *, and give each expression a name with AS.',
    );
  if (open)
    return report(
      open,
      'sql-open-key',
      `"${key}" can be the value of any key. ${threshold === 'unproved' ? 'One that is not proved non-PII' : 'PII'} is redacted for masked callers, and a secret or a cost for all.`,
      `Name the keys in the statement, or give the input an enum. ${threshold === 'unproved' ? vouchFix : ''}`.trim(),
    );
  const unproved =
    isKeyName(value) || classifyValue(context, value).dataClass === 'secret' ? undefined : findRedacted('unproved');
  const message = `"${key}" is raw text from ${unproved?.column} that is not proved non-PII, so it is redacted for masked callers.`;
  return unproved && report(unproved, 'sql-unproved-text', message, vouchFix);
}

export const sqlPersonal: Rule = (draft) => {
  const context = draft.analysis && createRawContext(draft, draft.analysis);
  return context ? unmaskedColumns(draft).flatMap((column) => checkColumn(draft, context, column) ?? []) : [];
};

export const sqlPersonalLike: Rule = (draft) => {
  if (!draft.analysis) return [];
  const context = createRawContext(draft, draft.analysis);
  return draft.analysis.probes
    .filter(({ constants }) => constants.some(({ kind }) => kind === 'input'))
    .flatMap((probe) =>
      getRawOrigins(context, probe).filter(
        (origin) => classifyValue(context, { origins: [origin] }).dataClass === 'pii',
      ),
    )
    .map(({ token }) => {
      const message = `An input is matched against a part of ${nameOf(token)}, which is PII. A masked caller could spell it out, so their call is refused.`;
      return inSql(token, 'sql-personal-like', message, 'Match it as a whole, with =.', nameOf(token));
    });
};
