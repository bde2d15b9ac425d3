import { errorAt, type Diagnostic } from '../diagnostics/diagnostic.js';
import { formatPosition } from '../diagnostics/format.js';
import type { Checked } from './check.js';
import { toolNameOf } from './manifest.js';

export type Named = Pick<Checked, 'slug' | 'locate'>;

/** The built-ins of the first release. Any other may have a name that a user's ability had before it. */
const FIRST_BUILT_INS = [
  ...'site-info erp-dashboard-stats sales-report order-get'.split(' '),
  ...['customers', 'invoices', 'orders', 'products', 'refunds', 'stock'].map((name) => `${name}-query`),
].map((name) => `flavor/${name}`);

/** For a built-in that gives its name up to one of the user's abilities: the notice that says so. */
export function givesWay({ slug = '' }: Pick<Checked, 'slug'>, usersOwn: readonly Named[]): string | undefined {
  const holder = usersOwn.find((own) => own.slug !== undefined && toolNameOf(own.slug) === toolNameOf(slug));
  if (!holder || FIRST_BUILT_INS.includes(slug)) return undefined;
  return `The built-in ${slug} is not served, because ${formatPosition(holder.locate(['slug']))} has its name. Rename yours to have both.`;
}

/** The first to use a name keeps it, and each later one gets an error. */
export function findDuplicates<T extends Named>(abilities: readonly T[]): Map<T, Diagnostic> {
  const owners = new Map<string, T>();
  const duplicates = new Map<T, Diagnostic>();
  for (const ability of abilities) {
    if (ability.slug === undefined) continue;
    const name = toolNameOf(ability.slug);
    const owner = owners.get(name);
    if (!owner) {
      owners.set(name, ability);
      continue;
    }
    const [rule, what] =
      owner.slug === ability.slug
        ? ['duplicate-slug', `slug ${ability.slug}`]
        : ['duplicate-tool-name', `tool name ${name}`];
    const message = `The ${what} is already taken by ${formatPosition(owner.locate(['slug']))}.`;
    duplicates.set(ability, errorAt(ability.locate(['slug']), rule, message, 'Give one of them another slug.'));
  }
  return duplicates;
}
