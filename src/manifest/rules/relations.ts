import { nearest } from '../../diagnostics/diagnostic.js';
import { valueAt } from '../../diagnostics/json.js';
import { fullNameOf, type Model } from '../../model/model.js';
import { isPersonal, relationsIn, type Analysis } from '../../query/analysis.js';
import { nameOf, relationNameOf, type Token } from '../../wordpress/sql-tokens.js';
import { PII_CAPABILITY } from '../../wordpress/users.js';
import { listOf } from '../schema-walk.js';
import { unmaskedColumns } from './result.js';
import { inSql, type Draft, type Violation, type Rule } from './rule.js';

const LISTING = '"flavor-mcp relations" lists them.';

export const BROKEN_RELATION = 'broken-relation';

export const needsBroken = (name: string): Pick<Violation, 'rule' | 'message' | 'fix'> => ({
  rule: BROKEN_RELATION,
  message: `It needs ${name.replace(' ', '.')}, whose declaration has an error.`,
  fix: 'Mend that first.',
});

/** What is wrong with a relation's name, if anything. */
export function checkRelationName(
  { relations, broken }: Model,
  name: string,
): Pick<Violation, 'rule' | 'message' | 'fix'>[] {
  if (relations.has(name)) return [];
  if (broken.has(name)) return [needsBroken(name)];
  const fix = `Did you mean ${nearest(name, [...relations.keys()])}? ${LISTING}`;
  return [{ rule: 'unknown-relation', message: `There is no relation ${name}.`, fix }];
}

export const unknownRelations = (tokens: readonly Token[], model: Model): Violation[] =>
  tokens
    .filter(({ kind }) => kind === 'relation')
    .flatMap((token): Violation[] => {
      const name = token.text.slice(2, -2).trim();
      if (model.relations.has(name)) return [];
      const guess = `Did you mean {{${nearest(name, [...model.relations.keys()])}}}? ${LISTING}`;
      return model.broken.has(name)
        ? [{ ...needsBroken(name), path: ['sql'], offset: token.offset }]
        : [inSql(token, 'unknown-relation', `There is no relation ${token.text}.`, guess)];
    });

/** The first column that the statement may mean, and whose declaration has an error. */
export function brokenColumnIn({ tokens, references }: Analysis, { broken }: Model): string | undefined {
  const relations = tokens.filter(({ kind }) => kind === 'relation').map(relationNameOf);
  return references
    .filter(({ tables }) => tables.length === 0)
    .flatMap(({ token }) => relations.map((relation) => `${relation} ${nameOf(token).toLowerCase()}`))
    .find((name) => broken.has(name));
}

export const relationNames: Rule = ({ analysis, model }) => {
  if (!analysis) return [];
  const unknown = unknownRelations(analysis.tokens, model);
  if (unknown.length > 0) return unknown;
  const broken = brokenColumnIn(analysis, model);
  if (broken) return [{ ...needsBroken(broken), path: ['sql'] }];
  const hasRelations = analysis.tokens.some(({ kind }) => kind === 'relation');
  return analysis.problem ? [unreadable(analysis, hasRelations)] : hasRelations ? unknownColumns(analysis) : [];
};

export const requiredRelations: Rule = ({ data, model }) =>
  listOf(valueAt(data, ['requires', 'relations'])).flatMap((name, index) =>
    checkRelationName(model, fullNameOf(String(name))).map((problem) => ({
      ...problem,
      path: ['requires', 'relations', index],
    })),
  );

function unreadable({ problem, tokens }: Analysis, hasRelations: boolean): Violation {
  const at = problem?.token ?? tokens[0] ?? { offset: 0 };
  const message = `This statement cannot be followed: ${problem?.message}.`;
  return hasRelations
    ? inSql(at, 'sql-syntax', message, 'Correct it, or write that part in plainer SQL.')
    : inSql(
        at,
        'sql-unread',
        message,
        'Write that part in plainer SQL. Until then, all its columns are withheld from masked callers.',
        'sql',
      );
}

export const unknownColumns = (analysis: Analysis): Violation[] =>
  analysis.references
    .filter(({ tables }) => tables.length === 0)
    .map(({ token, known }) => {
      const guess = nearest(nameOf(token), known);
      const listing = `"flavor-mcp relations ${relationsIn(analysis)[0]?.relation?.name.replace(/^shop\./, '') ?? ''}" lists a relation's columns.`;
      const message = `Nothing in reach here is called ${nameOf(token)}.`;
      return inSql(token, 'unknown-column', message, guess ? `Did you mean "${guess}"? ${listing}` : listing);
    });

export const personalUse: Rule = ({ analysis, data }) =>
  (data.capability === PII_CAPABILITY ? [] : (analysis?.uses ?? []))
    .filter(isPersonal)
    .map(({ token, column, isRoundabout }) => ({
      isWarning: isRoundabout,
      ...inSql(
        token,
        'personal-use',
        `${column} is personal data, which is [redacted] for a masked caller. To filter, join, group, sort or count by it would give a wrong answer.`,
        `Use customer_key to tell customers apart, or make ${PII_CAPABILITY} this ability's capability.`,
      ),
    }));

export const personalColumns: Rule = (draft: Draft) =>
  unmaskedColumns(draft).flatMap(({ key, value }) => {
    const origin = value.origins.find((one) => isPersonal(one) && !one.isRoundabout) ?? value.origins.find(isPersonal);
    if (!origin) return [];
    const message = `${origin.column} is personal data, and pii_fields does not list "${key}", under which it goes out.`;
    return {
      ...inSql(origin.token, 'personal-column', message, `Add ${key} to pii_fields.`),
      isWarning: origin.isRoundabout,
    };
  });
