// A path such as `order.country` goes in. Out come the links that it follows and the column at its end, or a refusal.
import { didYouMean } from '../../diagnostics/diagnostic.js';
import { PII_CAPABILITY } from '../../wordpress/users.js';
import { forbid, NEEDS_COST } from '../access.js';
import { holdsCost, holdsPersonal, type ColumnInfo } from '../column.js';
import { shortNameOf, type ResolvedLink } from '../model.js';
import { columnOf, type Relation } from '../relation.js';
import type { Scope } from '../scope.js';
import type { Reach } from './reach.js';
import { invalid, LIMITS, quoted, type ExploreRequest } from './request.js';

/** What one question is compiled in. */
export interface Context {
  readonly scope: Scope;
  readonly reach: Reach;
  readonly request: ExploreRequest;
}

export interface Step extends ResolvedLink {
  readonly name: string;
}

export interface Path {
  /** In its one spelling. */
  readonly text: string;
  readonly steps: readonly Step[];
  /** The relation that has the column. */
  readonly relation: Relation;
  readonly name: string;
  readonly column: ColumnInfo;
}

const partsOf = (typed: string): string[] =>
  typed
    .slice(0, 500)
    .toLowerCase()
    .split('.')
    .map((part) => part.trim());

/** `posts` is shop.posts, and an agent may have meant site.posts. */
function namesakeWith({ reach }: Context, { name: own }: Relation, name: string): string {
  const other = [...reach.relations.values()].find(
    (one) =>
      one.name !== own &&
      shortNameOf(one.name) === shortNameOf(own) &&
      (reach.linksOf(one).has(name) || reach.columnsOf(one).includes(name)),
  );
  return other ? ` ${other.name} has ${name}.` : '';
}

function follow(context: Context, start: Relation, names: readonly string[], typed: string): Step[] {
  if (names.length > LIMITS.links)
    invalid(
      `${quoted(typed)} follows ${names.length} links, and the limit is ${LIMITS.links}. Start from a relation that is nearer to it.`,
    );
  const steps: Step[] = [];
  for (const name of names) {
    const relation = steps.at(-1)?.target ?? start;
    const links = context.reach.linksOf(relation);
    const known = [...links.keys()];
    const listing =
      known.length > 0 ? `${didYouMean(name, known)} Its links are: ${known.join(', ')}.` : ' It has none.';
    const link =
      links.get(name) ??
      invalid(`${relation.name} has no link ${quoted(name)}.${listing}${namesakeWith(context, relation, name)}`);
    steps.push({ ...link, name });
  }
  return steps;
}

export const findLinks = (context: Context, start: Relation, typed: string): Step[] =>
  follow(context, start, partsOf(typed), typed);

/** For a column that is only listed. A masked caller may list a personal one, and gets the mask. */
export function findPath(context: Context, start: Relation, typed: string): Path {
  const { reach, scope } = context;
  const parts = partsOf(typed);
  const name = parts.at(-1) ?? '';
  const steps = follow(context, start, parts.slice(0, -1), typed);
  const relation = steps.at(-1)?.target ?? start;
  const column = columnOf(relation, name);
  const reason = column?.whyOff?.(scope.site);
  if (reason) invalid(`${relation.name} has no ${name} on this site. ${reason}`);
  if (!column) {
    const [known, links] = [reach.columnsOf(relation), reach.linksOf(relation)];
    const link = links.get(name);
    if (link)
      invalid(
        `${name} is a link. Name a column of ${link.to} after it, as in ${parts.join('.')}.${reach.columnsOf(link.target)[0]}, or test it with has.`,
      );
    const linked = links.size > 0 ? ` Its links are: ${[...links.keys()].join(', ')}.` : '';
    invalid(
      `${relation.name} has no column ${quoted(name)}.${didYouMean(name, known)} Its columns are: ${known.join(', ')}.${linked}${namesakeWith(context, relation, name)}`,
    );
  }
  if (holdsCost(column) && !scope.access.seesCost) forbid(scope.access, NEEDS_COST);
  return { text: parts.join('.'), steps, relation, name, column };
}

/** For a column that is filtered, grouped, sorted or measured by. */
export function findUsedPath(context: Context, start: Relation, typed: string): Path {
  const path = findPath(context, start, typed);
  const { access } = context.scope;
  if (holdsPersonal(path.column) && !access.seesPii)
    forbid(
      access,
      `${path.text} is personal data. To filter, group, sort or measure by it needs the WordPress capability ${PII_CAPABILITY}. You can list it, masked, or use a plain column such as an id.`,
    );
  return path;
}

/** Refuses a path through a link to many. `instead` says what else would do. */
export function withOneValue(path: Path, instead = ''): Path {
  const at = path.steps.findLastIndex(({ isMany }) => isMany);
  const many = path.steps[at];
  if (!many) return path;
  const rest = [...path.steps.slice(at + 1).map(({ name }) => name), path.name].join('.');
  return invalid(
    `${path.text} has no one value, since ${many.name} leads to many rows. Start from ${many.to} and use ${rest}${instead}.`,
  );
}
