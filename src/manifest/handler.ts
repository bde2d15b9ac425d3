import type { Knex } from 'knex';
import type { Shop } from '../answers/shop.js';

declare global {
  /** Each slug's `input`, `output` and `fields`. `flavor-mcp types` fills it in. */
  interface FlavorAbilities {}
}

/** What a handler may use, for the length of one call. */
export interface Context<Fields = unknown> {
  /** Knex, read-only. A statement that is not one plain read is refused. */
  readonly db: Knex;
  /** The prefixed name of a table; right for `users` and `usermeta` on multisite. */
  readonly table: (name: string) => string;
  /** The shop's relations, and the lists and reports that the built-in abilities use. */
  readonly shop: Shop<Fields>;
  readonly site: {
    readonly name: string;
    readonly url: string;
    /** An IANA name, or a fixed offset such as `+05:30`. */
    readonly timezone: string;
    /** In that time zone, as YYYY-MM-DD. */
    readonly today: string;
    /** Only on the copy of a backup: the day that stands for today. */
    readonly asOf?: string;
    /** Null where WooCommerce is not active. */
    readonly currency: string | null;
  };
  readonly caller: { readonly id: number; readonly seesPii: boolean };
  /** A WordPress option as plain data, or null if the site has none by that name. */
  readonly option: (name: string) => Promise<unknown>;
  /** A meta value as plain data. Text that is not serialized comes back as it is, and a broken value as false. */
  readonly unserialize: (text: string | null) => unknown;
  /** Whole days in the site's time zone as UTC bounds, `start` included and `end` not. A missing day gives null. */
  readonly dayRange: {
    (from: string, to: string): { start: string; end: string };
    (from?: string | null, to?: string | null): { start: string | null; end: string | null };
  };
  /** Aborts at the time limit, or when the caller cancels. */
  readonly signal: AbortSignal;
}

type Slug = [keyof FlavorAbilities] extends [never] ? string : keyof FlavorAbilities;

type Side<S, Name extends string> = S extends keyof FlavorAbilities
  ? FlavorAbilities[S][Name & keyof FlavorAbilities[S]]
  : Record<string, unknown>;

/**
 * The default export of a handler module. It returns the raw result: limits, masking and the audit are not its job.
 *
 * @example
 * const handler: Handler<'acme/site-name'> = (_input, { site }) => ({ name: site.name });
 * export default handler;
 */
export type Handler<S extends Slug> = (
  input: Side<S, 'input'>,
  context: Context<
    S extends keyof FlavorAbilities ? (FlavorAbilities[S] extends { fields: infer F } ? F : unknown) : unknown
  >,
) => Side<S, 'output'> | Promise<Side<S, 'output'>>;
