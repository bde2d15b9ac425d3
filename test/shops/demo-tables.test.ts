import { describe, expect, test } from 'vitest';
import { generateShop } from '../support/shop.js';
import { read, shopsWith, useShop } from './fixtures.js';

/** Each table's columns and indexes by its name without the prefix. An integer's display width means nothing. */
async function tablesOf({ sql }: { sql: (statement: string) => Promise<any> }, prefix: string) {
  const parts = await sql(`
    SELECT table_name AS owner, CONCAT_WS(' ', column_name, column_type, is_nullable) AS part
    FROM information_schema.columns WHERE table_schema = DATABASE()
    UNION ALL
    SELECT table_name, CONCAT_WS(' ', 'KEY', index_name, non_unique, seq_in_index, column_name, sub_part)
    FROM information_schema.statistics WHERE table_schema = DATABASE()`);
  const tables: Record<string, string[]> = {};
  for (const { owner, part } of parts)
    (tables[owner.slice(prefix.length)] ??= []).push(String(part).replace(/int\(\d+\)/, 'int'));
  return tables;
}

const singleSitesOnHpos = shopsWith('shop.json').filter((name) => {
  const { blog_id: blog, get_option: options } = read(name, 'shop.json');
  return blog === 1 && options?.woocommerce_custom_orders_table_enabled === 'yes';
});

describe.each(singleSitesOnHpos)('%s', (name) => {
  const the = useShop(name);

  test("the demo shop's WordPress and WooCommerce tables have a real shop's columns and indexes", async () => {
    const real = await tablesOf(the.shop, the.about.prefix);
    const demo = await tablesOf(await generateShop({ orders: 1 }), 'wp_');
    const compared = Object.keys(demo).filter((table) => !/^(fc|actionscheduler)_/.test(table));
    expect(compared).toContain('wc_orders');
    for (const table of compared) expect(demo[table]!.toSorted(), table).toEqual(real[table]?.toSorted());
  });
});
