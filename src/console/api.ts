import type { AbilityStatus } from '../catalog/report.js';
import type { Drawing } from '../manifest/drawing.js';

/** What the console's page and its routes say to each other. It is no public API. */
export interface Status {
  readonly version: string;
  readonly site: { readonly name: string; readonly url: string; readonly timezone: string };
  readonly user: { readonly login: string; readonly seesPii: boolean };
  readonly facts: readonly { readonly name: string; readonly value: string; readonly isFine: boolean }[];
  /** Why every call fails, although the database answers. */
  readonly outage?: string;
  readonly abilities: readonly (AbilityStatus & { readonly warning?: string })[];
}

export type Offsets = Readonly<Record<string, number>>;

export interface LogFilter {
  readonly channel?: string;
  /** Part of a login, or an id. */
  readonly user?: string;
  readonly slug?: string;
  /** An outcome, or `failed` for any but success. */
  readonly outcome?: string;
  /** Words that the row's text must all hold. */
  readonly text?: string;
}

export interface LogQuery extends LogFilter {
  readonly after?: Offsets;
  readonly before?: Offsets;
}

/** An entry in the words that the page shows, which are also the words that are searched. */
export interface LogRow {
  readonly time: string;
  readonly channel: string;
  readonly what: string;
  readonly user: string;
  readonly slug: string;
  readonly details: string;
  readonly tone: 'plain' | 'failed' | 'unmask';
  /** These three are filtered by, and not shown. */
  readonly userId: string;
  readonly outcome: string;
  readonly hasFailed: boolean;
}

export interface LogPage {
  /** Newest first. */
  readonly rows: readonly LogRow[];
  /** Where this page began, and so the `after` that gives what is new. */
  readonly newest: Offsets;
  /** The `before` that goes on from here. Absent once all has been read. */
  readonly older?: Offsets;
}

export interface Counts {
  /** Calls by outcome, and unmaskings as `unmasked`, for each of the last minutes. The oldest is first. */
  readonly minutes: readonly Readonly<Record<string, number>>[];
}

export interface CallAnswer {
  readonly isError: boolean;
  /** What an agent would get. */
  readonly body: unknown;
  readonly drawing?: Drawing;
  /** Why it failed, for the operator. */
  readonly explanation?: string;
}
