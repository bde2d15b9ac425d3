// The model: every relation that a site's abilities can read. It is one immutable value, and a reload makes a new one.
import type { Site } from '../wordpress/site.js';
import { columnOf, type Link, type Relation } from './relation.js';
import type { Fields, Scope } from './scope.js';

export interface Model {
  /** By their names, with the namespace. */
  readonly relations: ReadonlyMap<string, Relation>;
  /** Those that are among its columns. They also say which meta keys are personal in raw tables. */
  readonly fields: Fields;
  /** What a declaration with an error would have added: a relation's name, or one and a column's with a space between. */
  readonly broken: ReadonlySet<string>;
  /** The raw tables that its declarations read. */
  tables(this: void, table: Site['table']): string[];
}

/** A call's scope, for code that finds relations by name. */
export interface ModelScope extends Scope {
  readonly model: Model;
}

export const EMPTY_MODEL: Model = { relations: new Map(), fields: {}, broken: new Set(), tables: () => [] };

/** A name with no namespace is one of the shop's. */
export const fullNameOf = (name: string): string => (name.includes('.') ? name : `shop.${name}`);

export const shortNameOf = (name: string): string => name.slice(name.indexOf('.') + 1);

/** Why the site cannot give these columns of a relation, or undefined if it can. */
export const whyRelationIsOff = (site: Site, relation: Relation, columns: Iterable<string> = []): string | undefined =>
  relation.whyOff(site) ?? [...columns].map((name) => columnOf(relation, name)?.whyOff?.(site)).find(Boolean);

/** A link with both its ends found. */
export interface ResolvedLink extends Link {
  readonly target: Relation;
  readonly on: readonly string[];
}

/**
 * The links that lead somewhere, on `site` if one is given. A user's column or relation can take the place of ours, and
 * a link by one that is not plain would tell of its values.
 */
export function linksOf(
  { relations }: Pick<Model, 'relations'>,
  relation: Relation,
  site?: Site,
): Map<string, ResolvedLink> {
  const isUsable = (owner: Relation, names: readonly string[]): boolean =>
    names.every((name) => columnOf(owner, name) !== undefined && columnOf(owner, name)?.class === undefined) &&
    !(site && whyRelationIsOff(site, owner, names));
  return new Map(
    Object.entries(relation.links).flatMap(([name, link]): [string, ResolvedLink][] => {
      const target = relations.get(link.to);
      const on = link.on ?? [target?.key ?? ''];
      const isOn =
        target && isUsable(target, [...on, ...Object.keys(link.only ?? {})]) && isUsable(relation, [link.by]);
      return isOn && !(site && link.whyOff?.(site)) ? [[name, { ...link, target, on }]] : [];
    }),
  );
}
