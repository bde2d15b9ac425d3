import type { Person } from './people.js';
import { addUser } from './write-site.js';
import { serialize } from '../wordpress/php-serialized.js';
import { type Writer } from './writer.js';

export const addressOf = (person: Person): Record<string, string> => ({
  first_name: person.firstName,
  last_name: person.lastName,
  company: person.company,
  address_1: person.street,
  city: person.city,
  state: person.state,
  postcode: person.postcode,
  country: person.country,
  phone: person.phone,
});

/** An empty field has no meta row. */
export const prefixed = (prefix: string, fields: Record<string, string>): Record<string, string | undefined> =>
  Object.fromEntries(Object.entries(fields).map(([field, value]) => [prefix + field, value || undefined]));

/** Their account, if they have one, and for most a CRM contact. */
export function writePerson(writer: Writer, person: Person, at: number): void {
  const { number, userId, firstName, lastName, email, company } = person;
  if (userId > 0) {
    addUser(writer, userId, `customer${number}`, email, `${firstName} ${lastName}`, at);
    const account = { first_name: firstName, last_name: lastName, wp_capabilities: serialize({ customer: true }) };
    writer.meta('usermeta', 'user_id', userId, {
      ...account,
      ...prefixed('billing_', { ...addressOf(person), email }),
    });
  }
  if (number % 5 === 4) return;

  const id = writer.nextId('fc_subscribers');
  const companyId = company ? writer.nextId('fc_companies') : null;
  writer.add('fc_subscribers', {
    id,
    user_id: userId || null,
    company_id: companyId,
    first_name: firstName,
    last_name: lastName,
    email,
    phone: person.phone,
    country: person.country,
    status: number % 7 === 0 ? 'unsubscribed' : 'subscribed',
    created_at: writer.local(at),
  });
  if (companyId === null) return;
  writer.add('fc_companies', { id: companyId, name: company });
  writer.add('fc_subscriber_meta', {
    subscriber_id: id,
    object_type: 'custom_field',
    key: 'job_title',
    value: 'Purchasing lead',
  });
  writer.add('fc_subscriber_notes', {
    subscriber_id: id,
    title: 'Wholesale terms',
    description: `${firstName} wants a price list for ${company}.`,
  });
}
