// Which relations one `explore` tool reaches on a site. Its patterns and the model go in. To an agent, no other relation exists.
import { didYouMean } from '../../diagnostics/diagnostic.js';
import type { Site } from '../../wordpress/site.js';
import { fullNameOf, linksOf, shortNameOf, type Model, type ResolvedLink } from '../model.js';
import type { Relation } from '../relation.js';
import { literally } from '../values.js';
import { invalid, quoted } from './request.js';

/** `*` matches any run of characters. A pattern with no `*` and no namespace is one of the shop's. */
export function matchesRelation(pattern: string, name: string): boolean {
  const parts = (pattern.includes('*') ? pattern : fullNameOf(pattern)).split(/\*+/);
  return new RegExp(`^${parts.map(literally).join('.*')}$`).test(name);
}

/** A pattern that starts with `!` wins, wherever it stands. */
export const relationsMatching = ({ relations }: Model, patterns: readonly string[]): Relation[] =>
  [...relations.values()].filter(
    ({ name }) =>
      patterns.some((pattern) => matchesRelation(pattern, name)) &&
      !patterns.some((pattern) => pattern.startsWith('!') && matchesRelation(pattern.slice(1), name)),
  );

export interface Reach {
  /** Those that are on. */
  readonly relations: ReadonlyMap<string, Relation>;
  find(typed: string): Relation;
  linksOf(relation: Relation): ReadonlyMap<string, ResolvedLink>;
  /** The names of the columns that are on. */
  columnsOf(relation: Relation): string[];
}

export function reachOf(model: Model, patterns: readonly string[], site: Site): Reach {
  const matching = relationsMatching(model, patterns);
  const relations = new Map(
    matching.filter(({ whyOff }) => !whyOff(site)).map((relation) => [relation.name, relation]),
  );

  function find(typed: string): Relation {
    const name = typed.trim().toLowerCase();
    const namesakes = [...relations.values()].filter((relation) => shortNameOf(relation.name) === name);
    const found = relations.get(fullNameOf(name)) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
    if (found) return found;
    if (namesakes.length > 1)
      invalid(`${quoted(typed)} can mean ${namesakes.map((one) => one.name).join(' or ')}. Send one of those.`);
    const names = [...relations.keys()];
    const off = matching.find((one) => one.name === fullNameOf(name) || shortNameOf(one.name) === name);
    const problem = off
      ? `${off.name} is off on this site. ${off.whyOff(site)}`
      : `There is no relation ${quoted(typed)}.${didYouMean(name, names)}`;
    return invalid(`${problem} The relations are: ${names.join(', ')}.`);
  }

  return {
    relations,
    find,
    linksOf: (relation) => linksOf({ relations }, relation, site),
    columnsOf: ({ columns }) => Object.keys(columns).filter((name) => !columns[name]?.whyOff?.(site)),
  };
}
