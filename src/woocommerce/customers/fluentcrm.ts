import type { Scope } from '../../model/scope.js';
import { nameOrNull, textOrNull } from '../../model/values.js';
import { allOf, anyOf, sql, when, type Sql } from '../../wordpress/sql.js';
import type { PersonalSearch } from '../personal-search.js';
import { MAX_NOTES, type ContactRow, type CustomerSource } from './source.js';

const STATUSES = ['subscribed', 'pending', 'unsubscribed', 'transactional', 'bounced', 'complained', 'spammed'];

/** The companies table exists only once that module is switched on. */
const companyName = ({ site, table }: Scope): Sql =>
  site.hasTable('fc_companies') ? sql`(SELECT name FROM ${table('fc_companies')} WHERE id = c.company_id)` : sql`NULL`;

const matches = (scope: Scope, { email, phone, name, company }: PersonalSearch): Sql =>
  anyOf(
    [
      email?.(sql`c.email`),
      phone?.(sql`c.phone`),
      name?.(sql`c.first_name`, sql`c.last_name`),
      company?.(companyName(scope)),
    ].filter((test) => test !== undefined),
  );

export const fluentCrm: CustomerSource = {
  name: 'fluentcrm',
  claimsUsersOrders: true,
  isActive: (site) => site.hasPlugin('fluent-crm') && site.hasTable('fc_subscribers'),

  async statuses({ rows, table }) {
    const found = await rows<{ status: string }>(sql`SELECT DISTINCT status FROM ${table('fc_subscribers')}`);
    return [...STATUSES, ...found.map(({ status }) => status)];
  },

  people: (scope, filter) => sql`
    SELECT c.id AS ref, NULLIF(c.user_id, 0) AS user_id, c.email, c.created_at AS added_at FROM ${scope.table('fc_subscribers')} c
    WHERE ${allOf(
      when(filter.search, (search) => matches(scope, search)),
      when(filter.country, (country) => sql`c.country = ${country}`),
      when(filter.status, (status) => sql`c.status = ${status}`),
    )}`,

  async contacts(scope, people) {
    const { rows, table } = scope;
    const ids = people.map(({ ref }) => ref);
    const [found, allNotes] = await Promise.all([
      rows<ContactRow>(sql`
        SELECT c.id, c.first_name, c.last_name, c.email, c.phone, c.status, c.country, ${companyName(scope)} AS company,
          (SELECT value FROM ${table('fc_subscriber_meta')} field
            WHERE subscriber_id = c.id AND object_type = 'custom_field' AND field.key IN ('job_title', 'job-title') AND value <> '' LIMIT 1) AS job_title
        FROM ${table('fc_subscribers')} c WHERE c.id IN (${ids})`),
      // A company's note keeps the company's id in `subscriber_id`, and would land on the contact with that id.
      rows<{ id: number; title: string | null; text: string | null }>(sql`
        SELECT subscriber_id AS id, title, description AS text FROM (
          SELECT own.id AS note_id, ROW_NUMBER() OVER (PARTITION BY subscriber_id ORDER BY own.id DESC) AS place FROM ${table('fc_subscriber_notes')} own
          WHERE subscriber_id IN (${ids}) AND COALESCE(status, '') NOT IN ('_company_note_', '_system_log_')
        ) newest JOIN ${table('fc_subscriber_notes')} note ON note.id = note_id WHERE place <= ${MAX_NOTES} ORDER BY note.id`),
    ]);
    const notes = Map.groupBy(allNotes, ({ id }) => id);
    const notesOf = (id: number): { title: string | null; text: string | null }[] =>
      (notes.get(id) ?? []).map(({ title, text }) => ({ title: nameOrNull(title), text: textOrNull(text) }));
    return new Map(found.map((row) => [row.id, { ...row, notes: notesOf(row.id) }]));
  },
};
