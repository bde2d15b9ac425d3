/** They sort alike for our data, and the server compares no two of them. */
const COLLATIONS =
  'unicode_520 unicode general spanish persian sinhala esperanto romanian slovenian latvian polish croatian slovak'.split(
    ' ',
  );
/** They come first, so that no two of them get the same. The posts keep theirs, which decides the order of titles. */
const MOST_READ =
  '_(posts|postmeta|users|usermeta|terms|term_taxonomy|comments|order_items|order_itemmeta|wc_orders|wc_orders_meta|order_addresses|operational_data)$';

/** Gives the tables their collations in turn, as on a site whose plugins came in different years. */
export async function mixCollations({ sql }: { sql: (statement: string, values?: unknown[]) => Promise<any> }) {
  const tables = await sql(
    "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' AND table_collation LIKE 'utf8mb4%' ORDER BY table_name NOT LIKE '%\\_posts', table_name NOT REGEXP ?, 1",
    [MOST_READ],
  );
  const convert = ({ name }: any, index: number) =>
    `ALTER TABLE \`${name}\` CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_${COLLATIONS[index % COLLATIONS.length]}_ci;`;
  await sql(`SET foreign_key_checks = 0; ${tables.map(convert).join('')}`);
}
