// What a declared value is made from. That decides its class, whatever the declaration claims.
import {
  baseOf,
  holdsCost,
  holdsPersonal,
  type BaseType,
  type ColumnInfo,
  type ColumnType,
  type WhyOff,
} from '../../model/column.js';
import type { Site } from '../../wordpress/site.js';

export interface Lineage {
  /** Some of it is stored data that no relation has judged. */
  readonly isRaw?: boolean;
  /** The name of something in it that is personal. Only a boolean can then be plain. */
  readonly personal?: string;
  /** A name in it suggests that it is personal, which the author may deny. */
  readonly looksPersonal?: boolean;
  readonly isCost?: boolean;
  /** A name in it suggests a cost, which the author may deny. */
  readonly looksLikeCost?: boolean;
  /** The column that it is, unchanged. It keeps that one's type. */
  readonly column?: ColumnInfo;
  /** The type that it has in the database, where that is known. */
  readonly given?: (site: Site) => BaseType | undefined;
  /** About a part that the relation can do without. */
  readonly whyOff?: WhyOff;
  /** About a column of the source, without which the whole relation is off. */
  readonly whyMissing?: WhyOff;
  /** About how long its SQL is, with all that it names written out. */
  readonly size: number;
}

export const firstReason =
  (...reasons: readonly (WhyOff | undefined)[]): WhyOff =>
  (site) =>
    reasons.reduce<string | undefined>((found, whyOff) => found ?? whyOff?.(site), undefined);

export const combined = (parts: readonly Lineage[]): Lineage => ({
  isRaw: parts.some(({ isRaw }) => isRaw),
  personal: parts.find(({ personal }) => personal !== undefined)?.personal,
  looksPersonal: parts.some(({ looksPersonal }) => looksPersonal),
  isCost: parts.some(({ isCost }) => isCost),
  looksLikeCost: parts.some(({ looksLikeCost }) => looksLikeCost),
  whyOff: firstReason(...parts.map(({ whyOff }) => whyOff)),
  whyMissing: firstReason(...parts.map(({ whyMissing }) => whyMissing)),
  size: parts.reduce((sum, { size }) => sum + size, 0),
});

export const lineageOfColumn = (name: string, column: ColumnInfo & { readonly size?: number }): Lineage => ({
  personal: holdsPersonal(column) ? name : undefined,
  isCost: holdsCost(column),
  column,
  given: () => baseOf(column.type),
  whyOff: column.whyOff,
  size: column.size ?? name.length,
});

export const isText = (type: ColumnType): boolean => baseOf(type) === 'text' || type === 'list';
