import { hasSecretColumns, isRestrictedColumn, matchRestrictedKey } from '../../model/privacy/classifier.js';
import { classifyValue } from '../../query/raw-classes.js';
import { isKeyedValue, isUnknown, keysOf } from '../../query/raw.js';
import { isKeyword, nameOf, textOfString, type Token } from '../../wordpress/sql-tokens.js';
import { createRawContext, resultColumns } from './result.js';
import { inSql, type Violation, type Rule } from './rule.js';

const secret = (token: Token, name: string): Violation =>
  inSql(token, 'sql-secret-column', `${name} holds a secret, which no caller may see, even unmasked.`, 'Remove it.');

/** A check for honest mistakes. The statement's author is trusted, and could always disguise a column. */
export const sqlSecrets: Rule = (draft) => {
  const { analysis, output } = draft;
  if (!analysis) return [];
  const { tokens, result } = analysis;
  const named = tokens.filter((token, index) =>
    token.kind === 'string'
      ? matchRestrictedKey(nameOf(token)) === 'certain'
      : ['word', 'name'].includes(token.kind) &&
        isRestrictedColumn(nameOf(token)) &&
        !isKeyword(tokens[index - 1], 'AS'),
  );
  const row = output?.property('rows')?.item(0);
  const [starred] = result.open;
  const table = row?.isOpen
    ? result.open.find(({ name, token }) => token.kind === 'table' && hasSecretColumns(name))
    : undefined;
  const withheld = resultColumns(analysis, output)
    .flatMap(({ value }) => value.origins.filter(isKeyedValue))
    .flatMap((origin) => keysOf(analysis, origin).constants)
    .filter((token) => token.kind === 'string' && matchRestrictedKey(textOfString(token)) === 'likely');
  const context = createRawContext(draft, analysis);
  // The secrets that only the words of their name give away.
  const unlisted = resultColumns(analysis, output).filter(
    ({ value }) =>
      named.length + withheld.length === 0 &&
      !analysis.problem &&
      !value.origins.some((origin) => isUnknown(origin) || isRestrictedColumn(origin.column)) &&
      classifyValue({ ...context, inputs: {} }, value).dataClass === 'secret',
  );
  return [
    ...unlisted.map(({ key, value }) =>
      inSql(
        value.origins[0]?.token ?? { offset: 0 },
        'sql-secret-key',
        `"${key}" holds a secret, so it is redacted for every caller.`,
        'Remove it.',
        key,
      ),
    ),
    ...named.map((token) => secret(token, nameOf(token))),
    ...(starred
      ? (row?.keys ?? []).filter((key) => isRestrictedColumn(key)).map((key) => secret(starred.token, key))
      : []),
    ...(table
      ? [
          inSql(
            table.token,
            'sql-secret-column',
            `* with an open output would send the secret columns of ${table.name}.`,
            'Name the columns.',
          ),
        ]
      : []),
    ...withheld.map((token) =>
      inSql(
        token,
        'sql-secret-key',
        `${nameOf(token)} holds a secret or a cost, so its value is withheld from every caller.`,
        'Remove it.',
        nameOf(token),
      ),
    ),
  ];
};
