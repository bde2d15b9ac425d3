import { firstFilled } from '../../model/meta.js';
import type { Scope } from '../../model/scope.js';
import { nameOrNull } from '../../model/values.js';
import { allOf, anyOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { countryName } from '../countries.js';
import type { PersonalSearch } from '../personal-search.js';
import { MAX_NOTES, type ContactNote, type ContactRow, type CustomerSource } from './source.js';

const CONTACT = 1;
const COMPANY = 2;
const STATUSES = ['Lead', 'Customer', 'Refused'];
const PHONES = [sql`c.zbsc_mobtel`, sql`c.zbsc_worktel`, sql`c.zbsc_hometel`];

const companyName = ({ table }: Scope): Sql => sql`(
  SELECT company.zbsco_name FROM ${table('zbs_object_links')} link JOIN ${table('zbs_companies')} company ON company.ID = link.zbsol_objid_to
  WHERE link.zbsol_objtype_from = ${CONTACT} AND link.zbsol_objtype_to = ${COMPANY} AND link.zbsol_objid_from = c.ID ORDER BY company.ID LIMIT 1)`;

/** Some forms store a name's apostrophe as an entity. */
const unescaped = (name: Sql): Sql => sql`REPLACE(REPLACE(${name}, '&#039;', ${"'"}), '&amp;', '&')`;

const matches = (scope: Scope, { email, phone, name, company }: PersonalSearch): Sql =>
  anyOf(
    [
      email?.(sql`c.zbsc_email`),
      ...PHONES.map((column) => phone?.(column)),
      name?.(unescaped(sql`c.zbsc_fname`), unescaped(sql`c.zbsc_lname`)),
      company?.(companyName(scope)),
    ].filter((test) => test !== undefined),
  );

export const jetpackCrm: CustomerSource = {
  name: 'jetpack-crm',
  claimsUsersOrders: true,
  isActive: (site) => (site.hasPlugin('zero-bs-crm') || site.hasPlugin('ZeroBSCRM')) && site.hasTable('zbs_contacts'),

  async statuses({ rows, table }) {
    const found = await rows<{ status: string }>(
      sql`SELECT DISTINCT zbsc_status AS status FROM ${table('zbs_contacts')} WHERE zbsc_status <> ''`,
    );
    return [...STATUSES, ...found.map(({ status }) => status)];
  },

  // -1 means no user. The country is free text: a code from a sync, or a name from the form.
  people: (scope, filter) => sql`
    SELECT c.ID AS ref, IF(c.zbsc_wpid > 0, c.zbsc_wpid, NULL) AS user_id, c.zbsc_email AS email, c.zbsc_created AS added_at
    FROM ${scope.table('zbs_contacts')} c
    WHERE ${allOf(
      when(filter.search, (search) => matches(scope, search)),
      when(filter.country, (code) => sql`c.zbsc_country IN (${code}, ${countryName(code) ?? code})`),
      when(filter.status, (status) => sql`c.zbsc_status = ${status}`),
    )}`,

  async contacts(scope, people) {
    const { rows, table } = scope;
    const ids = people.map(({ ref }) => ref);
    const [found, allNotes] = await Promise.all([
      rows<ContactRow>(sql`
        SELECT c.ID AS id, c.zbsc_fname AS first_name, c.zbsc_lname AS last_name, c.zbsc_email AS email, ${firstFilled(PHONES)} AS phone,
          c.zbsc_status AS status, c.zbsc_country AS country, ${companyName(scope)} AS company,
          (SELECT zbscf_objval FROM ${table('zbs_customfields')}
            WHERE zbscf_objtype = ${CONTACT} AND zbscf_objid = c.ID AND zbscf_objkey IN ('job_title', 'job-title') AND zbscf_objval <> '' LIMIT 1) AS job_title
        FROM ${table('zbs_contacts')} c WHERE c.ID IN (${ids})`),
      rows<ContactNote & { id: number }>(sql`
        SELECT zbsl_objid AS id, zbsl_shortdesc AS title, zbsl_longdesc AS text FROM (
          SELECT ID AS note_id, ROW_NUMBER() OVER (PARTITION BY zbsl_objid ORDER BY ID DESC) AS place FROM ${table('zbs_logs')}
          WHERE zbsl_objtype = ${CONTACT} AND zbsl_objid IN (${ids}) AND zbsl_type = 'note'
        ) newest JOIN ${table('zbs_logs')} note ON note.ID = note_id WHERE place <= ${MAX_NOTES} ORDER BY note.ID`),
    ]);
    const notes = Map.groupBy(allNotes, ({ id }) => id);
    // A note typed into the form is stored as entities, Greek letters included.
    const notesOf = (id: number): ContactNote[] =>
      (notes.get(id) ?? []).map(({ title, text }) => ({ title: nameOrNull(title), text: nameOrNull(text) }));
    return new Map(found.map((row) => [row.id, { ...row, notes: notesOf(row.id) }]));
  },
};
