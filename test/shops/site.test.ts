import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, test } from 'vitest';
import { declaring, exploring } from '../support/abilities.js';
import { SHIPPED } from '../support/relations.js';
import { byId, columnsOf, read, shopsWith, sitesWith, useShop, withTimesInUtc } from './fixtures.js';

describe.each(sitesWith('expected/acf.json'))('%s', (name) => {
  const { post_types: types, fields } = read(name, 'shop.json');
  const own = fields.public;
  const the = useShop(name, {
    ...exploring(),
    ...declaring(
      'own',
      {
        relation: 'acme.workshops',
        post_type: types.public,
        columns: {
          title: { personal: false },
          subtitle: { meta: own.subtitle, type: 'string', personal: false },
          starts_at: { meta: own.starts, type: 'time', stored: 'local' },
          closes: { meta: own.day, type: 'day' },
          price: { meta: own.price, type: 'number' },
          fee: { meta: own.price, type: 'money' },
          is_free: { sql: 'price = 0', type: 'boolean' },
          featured: { meta: own.featured, type: 'boolean' },
          topics: { meta: own.topics, type: 'list', personal: false },
          related_ids: { meta: own.related, type: 'list', personal: false },
          leader_id: { meta: own.leader, type: 'integer' },
          contact: { meta: own.email },
          summary: { meta: own.summary, type: 'prose', personal: false },
        },
        links: {
          leader: { to: 'site.users', by: 'leader_id', back: 'workshops' },
          related: { to: 'acme.workshops', by: 'related_ids' },
        },
      },
      { relation: 'acme.published', from: 'acme.workshops', where: "status = 'publish'" },
      {
        relation: 'acme.by_leader',
        sql: 'SELECT leader_id, COUNT(*) AS n FROM {{acme.published}} GROUP BY 1',
        columns: { leader_id: {}, n: { type: 'integer' } },
      },
      {
        relation: 'acme.failed',
        table: 'actionscheduler_actions',
        where: "status = 'failed'",
        columns: { id: { sql: 'action_id', type: 'integer' }, args: {} },
      },
    ),
  });
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const rowsOf = async (from: string, columns = columnsOf(from), more = {}) =>
    (await the.unmasked.all('t/explore', 'rows', { from, columns, ...more })).map(withTimesInUtc);
  const workshops = byId(expected('acf').public_posts.filter(({ status }: any) => status !== 'trash'));

  test("a post type's fields are ACF's", async () => {
    const keys =
      'id status title created_at subtitle starts_at closes price fee is_free featured topics related_ids leader.id contact summary';
    expect(await rowsOf('workshops', keys.split(' '))).toEqual(
      workshops.map(({ id, status, title, date_utc: createdAt, raw, times_utc: times }) => {
        const filled = (field: string) => (raw[field] === '' || raw[field]?.length === 0 ? null : (raw[field] ?? null));
        const price = filled(own.price) && Number(raw[own.price]);
        return {
          id,
          status,
          title: decode(title),
          created_at: createdAt,
          subtitle: filled(own.subtitle),
          starts_at: times[own.starts] ?? null,
          closes: filled(own.day)?.replace(/(....)(..)/, '$1-$2-') ?? null,
          price,
          fee: price?.toFixed(2) ?? null,
          is_free: price === 0,
          featured: Number(raw[own.featured]) === 1,
          topics: filled(own.topics),
          related_ids: filled(own.related),
          'leader.id': Number(raw[own.leader]) || null,
          contact: filled(own.email),
          summary: filled(own.summary),
        };
      }),
    );
  });

  test('the other sources, and links both ways', async () => {
    const published = workshops.filter(({ status }) => status === 'publish');
    const leaders = [...new Set(workshops.map(({ raw }) => Number(raw[own.leader])).filter(Boolean))].toSorted(
      (a, b) => a - b,
    );
    expect(await rowsOf('by_leader', ['n'], { where: [{ column: 'leader_id', is: '=', value: leaders[0] }] })).toEqual([
      { n: published.filter(({ raw }) => Number(raw[own.leader]) === leaders[0]).length },
    ]);
    expect(await rowsOf('users', ['id'], { has: [{ link: 'workshops' }] })).toEqual(leaders.map((id) => ({ id })));
    const related = workshops.filter(({ raw }) => raw[own.related]?.length > 0).map(({ id }) => ({ id }));
    expect([related.length > 0, await rowsOf('workshops', ['id'], { has: [{ link: 'related' }] })]).toEqual([
      true,
      related,
    ]);
    const { rows } = await the.masked.call('t/explore', { from: 'failed', columns: ['args'] });
    expect(rows).toEqual(Array.from({ length: expected('actions').counts.failed }, () => ({ args: '[redacted]' })));
    expect(
      (await the.masked.call('t/explore', { from: 'workshops', measures: ['max:fee'] })).rows[0].currency,
    ).toBeNull();
  });

  test('site.users', async () => {
    const newest = (sessions: any[]) =>
      sessions
        .map((session) => session.login_utc)
        .toSorted()
        .at(-1) ?? null;
    const found = await rowsOf('site.users');
    const { users } = expected('users');
    expect(found).toMatchObject(
      byId(users).map((user) => ({
        id: user.id,
        role: user.roles[0] ?? null,
        roles: user.roles,
        registered_at: user.registered_utc,
        login: user.user_login,
        email: user.user_email,
        display_name: decode(user.display_name),
        first_name: user.first_name || null,
        last_name: user.last_name || null,
        last_login_at:
          user.sessions.length > 0 ? newest(user.sessions) : user.sessions_stored > 0 ? expect.any(String) : null,
      })),
    );
  });

  test('site.posts, site.terms and site.media', async () => {
    const { posts, terms, attachments } = expected('content');
    const listed = byId(posts).filter(({ type, status }) => ['post', 'page'].includes(type) && status !== 'trash');
    expect(
      (await rowsOf('site.posts')).map((row) => ({ ...row, term_ids: (row.term_ids ?? []).toSorted() })),
    ).toMatchObject(
      listed.map((post) => ({
        id: post.id,
        status: post.status,
        title: decode(post.title),
        author_id: post.author || null,
        parent_id: post.parent || null,
        created_at: post.date_utc,
        modified_at: post.modified_utc,
        term_ids: [...(post.terms.category ?? []), ...(post.terms.post_tag ?? [])].toSorted(),
        ...(post.protected && { text: null, excerpt: null }),
      })),
    );
    expect(await rowsOf('site.terms')).toEqual(
      byId(
        terms
          .filter(({ taxonomy }: any) => ['category', 'post_tag'].includes(taxonomy))
          .map((term: any) => ({
            id: term.term_id,
            taxonomy: term.taxonomy,
            name: decode(term.name),
            slug: term.slug,
            parent_id: term.parent || null,
          })),
      ),
    );
    expect(await rowsOf('site.media')).toMatchObject(
      byId(attachments).map((file) => ({
        id: file.id,
        mime_type: file.mime_type,
        created_at: file.date_utc,
        parent_id: file.parent || null,
        has_alt_text: Boolean(file.alt),
        title: decode(file.title),
        file: file.url.split('/uploads/')[1],
      })),
    );
  });

  test('site.comments and site.jobs', async () => {
    const open = [...expected('content').posts, ...workshops]
      .filter((post) => post.status === 'publish' && !post.protected)
      .map(({ id }) => id);
    expect(await rowsOf('site.comments')).toMatchObject(
      byId(expected('comments').comments)
        .filter(({ status, post }) => status !== 'trash' && open.includes(post))
        .map((comment) => ({
          id: comment.id,
          post_id: comment.post,
          parent_id: comment.parent || null,
          type: comment.type,
          status: comment.status.replace('unapproved', 'pending'),
          created_at: comment.date_utc,
          user_id: comment.user_id || null,
          email: comment.email || null,
          [comment.status === 'approved' ? 'pending_text' : 'text']: null,
        })),
    );
    const { actions, overdue } = expected('actions');
    expect(await rowsOf('site.jobs')).toMatchObject(
      byId(actions).map((job) => ({
        id: job.id,
        hook: job.hook,
        group: job.group || null,
        status: job.status,
        last_message: job.log.at(-1)?.message ?? null,
        ...(job.scheduled_utc && { scheduled_at: job.scheduled_utc }),
        ...((overdue.includes(job.id) || job.status !== 'pending') && { is_overdue: job.status === 'pending' }),
      })),
    );
  });

  test('no personal value reaches a masked caller through site.*, and no secret anyone', async () => {
    const sweep = async (agent: typeof the.masked) => {
      const relations = SHIPPED.filter(({ full_name: full }) => full.startsWith('site.'));
      const rows = await Promise.all(
        relations.map(({ full_name: from }) => agent.all('t/explore', 'rows', { from, columns: columnsOf(from) })),
      );
      return rows.flat().flatMap(Object.values).join('\n').toLowerCase();
    };
    const [masked, unmasked] = [await sweep(the.masked), await sweep(the.unmasked)];
    const foundIn = (text: string, file: string) =>
      expected(file).filter((value: string) => text.includes(value.toLowerCase()));
    expect(foundIn(unmasked, 'personal').length).toBeGreaterThan(100);
    expect([foundIn(masked, 'personal'), foundIn(masked + unmasked, 'secrets')]).toEqual([[], []]);
  });
});

describe.each(shopsWith('expected/orders.json'))('%s', (name) => {
  const the = useShop(name, {
    ...exploring(),
    ...declaring(
      'own',
      {
        extend: 'shop.orders',
        columns: {
          is_large: { sql: 'company IS NOT NULL OR total >= 100', type: 'boolean', personal: false },
          medium_as_stored: { meta: '_wc_order_attribution_utm_medium', personal: false },
        },
      },
      {
        relation: 'acme.goods',
        post_type: 'product',
        columns: { title: { personal: false }, sold: { meta: 'total_sales', type: 'integer' } },
      },
      {
        relation: 'acme.by_status',
        sql: 'SELECT status, COUNT(*) AS n FROM {{shop.orders}} GROUP BY 1',
        columns: { status: {}, n: { type: 'integer' } },
      },
      {
        relation: 'acme.fees',
        table: 'woocommerce_order_items',
        where: "order_item_type = 'fee'",
        columns: { id: { sql: 'order_item_id', type: 'integer' }, total: { meta: '_line_total', type: 'number' } },
      },
    ),
  });
  const expected = (file: string) =>
    shopsWith(`expected/${file}.json`).includes(name) ? read(name, `expected/${file}.json`) : undefined;
  const rowsOf = (from: string, columns: string, more = {}) =>
    the.unmasked.all('t/explore', 'rows', { from, columns: columns.split(' '), ...more });
  const numbers = (rows: any[], keys: string) =>
    rows.map((row) => ({ ...row, ...Object.fromEntries(keys.split(' ').map((key) => [key, Number(row[key])])) }));
  const near = (amount: any) => expect.closeTo(Number(amount), 1.9);
  const sumOf = (rows: any[], key: string) => rows.reduce((sum, row) => sum + Number(row[key]), 0);
  const orders = byId(expected('orders'));

  test("the orders' later columns and an extension are WooCommerce's values", async () => {
    const found = await rowsOf(
      'orders',
      'id subtotal fees shipping_title created_via has_customer_note ships_elsewhere is_renewal is_large medium_as_stored',
    );
    const place = (address: any) =>
      ['address_1', 'address_2', 'city', 'postcode', 'country'].map((part) => address[part]).join();
    expect(numbers(found, 'subtotal fees')).toEqual(
      orders.map((order) => {
        const meta = (key: string) => order.meta_data.find((entry: any) => entry.key === key)?.value;
        return {
          id: order.id,
          subtotal: near(sumOf(order.line_items, 'subtotal')),
          fees: near(sumOf(order.fee_lines, 'total')),
          shipping_title: order.shipping_lines[0] ? decode(order.shipping_lines[0].method_title) : null,
          created_via: order.created_via || null,
          has_customer_note: order.customer_note !== '',
          ships_elsewhere: order.shipping.address_1 !== '' && place(order.shipping) !== place(order.billing),
          is_renewal: meta('_subscription_renewal') !== undefined,
          is_large: order.billing.company !== '' || Number(order.total) >= 100,
          medium_as_stored: meta('_wc_order_attribution_utm_medium') || null,
        };
      }),
    );
  });

  test('fees, taxes, notes and refunded quantities', async () => {
    const linesOf = (key: string, rowOf: (line: any) => object) =>
      byId(
        orders.flatMap((order) => order[key].map((line: any) => ({ id: line.id, order_id: order.id, ...rowOf(line) }))),
      );
    expect(numbers(await rowsOf('order_fees', 'id order_id name total tax'), 'total tax')).toEqual(
      linesOf('fee_lines', (fee) => ({ name: decode(fee.name), total: near(fee.total), tax: near(fee.total_tax) })),
    );
    expect(
      numbers(await rowsOf('order_taxes', 'id order_id rate_id label rate tax shipping_tax'), 'tax shipping_tax'),
    ).toEqual(
      linesOf('tax_lines', (tax) => ({
        rate_id: tax.rate_id,
        label: tax.label,
        rate: tax.rate_percent,
        tax: near(tax.tax_total),
        shipping_tax: near(tax.shipping_tax_total),
      })),
    );
    const givenBack = Object.values<any>(expected('refunds'))
      .flat()
      .flatMap((refund) => refund.line_items);
    const isOf = (line: any) => (back: any) =>
      back.meta_data.some(({ key, value }: any) => key === '_refunded_item_id' && Number(value) === line.id);
    expect(await rowsOf('order_lines', 'id order_id refunded_quantity')).toEqual(
      linesOf('line_items', (line) => ({
        refunded_quantity: Math.abs(sumOf(givenBack.filter(isOf(line)), 'quantity')),
      })),
    );
    const notes = expected('order-notes');
    if (notes)
      expect(await rowsOf('order_notes', 'id order_id is_for_customer is_automatic text')).toEqual(
        byId(
          orders.flatMap(({ id: orderId }) =>
            (notes[orderId] ?? []).map((note: any) => ({
              id: note.id,
              order_id: orderId,
              is_for_customer: note.customer_note,
              is_automatic: /^(WooCommerce|system)$/.test(note.author),
              text: note.note,
            })),
          ),
        ),
      );
  });

  test('a relation of each source', async () => {
    const fees = orders.flatMap((order) => order.fee_lines).map(({ id, total }) => ({ id, total: near(total) }));
    expect(await rowsOf('acme.fees', 'id total')).toEqual(expect.arrayContaining(fees));
    expect(await rowsOf('by_status', 'n', { where: [{ column: 'status', is: '=', value: 'completed' }] })).toEqual([
      { n: orders.filter(({ status }) => status === 'completed').length },
    ]);
    expect(numbers(await rowsOf('goods', 'id title sold'), 'sold')).toEqual(
      byId(expected('products')).map(({ id, name: title, total_sales: sold }) => ({
        id,
        title: decode(title),
        sold: Number(sold),
      })),
    );
  });

  test.runIf(expected('coupons'))("coupons' limits, and sales of products", async () => {
    const lists = 'product_ids excluded_product_ids category_ids excluded_category_ids';
    const listOf = (ids: number[]) => (ids.length > 0 ? ids : null);
    expect(
      await rowsOf(
        'coupons',
        `id maximum_amount usage_limit_per_user individual_use excludes_sale_items is_for_some_emails ${lists}`,
      ),
    ).toEqual(
      byId(expected('coupons'))
        .filter(({ status }) => status === 'publish')
        .map((coupon) => ({
          id: coupon.id,
          maximum_amount: Number(coupon.maximum_amount) ? coupon.maximum_amount : null,
          usage_limit_per_user: coupon.usage_limit_per_user,
          individual_use: coupon.individual_use,
          excludes_sale_items: coupon.exclude_sale_items,
          is_for_some_emails: coupon.email_restrictions.length > 0,
          product_ids: listOf(coupon.product_ids),
          excluded_product_ids: listOf(coupon.excluded_product_ids),
          category_ids: listOf(coupon.product_categories),
          excluded_category_ids: listOf(coupon.excluded_product_categories),
        })),
    );
    const all = byId([...expected('products'), ...Object.values<any>(expected('variations')).flat()]);
    expect((await rowsOf('products', 'id sale_price sale_ends_at stock_value')).map(withTimesInUtc)).toEqual(
      all.map((product) => ({
        id: product.id,
        sale_price: product.sale_price ? Number(product.sale_price).toFixed(2) : null,
        sale_ends_at: product.date_on_sale_to_gmt && `${product.date_on_sale_to_gmt}Z`,
        stock_value:
          product.manage_stock === true ? (Math.max(product.stock_quantity, 0) * product.price).toFixed(2) : null,
      })),
    );
  });
});
