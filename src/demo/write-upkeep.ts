// What the demo has for relations of one's own and for `site.*`: a custom post type, background jobs and an update check.
import { PLUGINS } from './catalogue.js';
import { serialize } from '../wordpress/php-serialized.js';
import { addPost, utc, type Writer } from './writer.js';

const DAY = 86_400;
const FIRST_WORKSHOP_ID = 700;

/** `inDays` is counted from now, so some always start next month. */
const WORKSHOPS = [
  { title: 'Olive oil tasting', inDays: -40, price: 25, topics: ['oil'] },
  { title: 'Bread & olives', inDays: -12, price: 40, topics: ['baking', 'olives'] },
  { title: 'Open kitchen day', inDays: 9, price: 0, topics: [] },
  { title: 'Curing olives at home', inDays: 21, price: 35, topics: ['olives'] },
  { title: 'Filo by hand', inDays: 33, price: 49.5, topics: ['baking'] },
  { title: 'Mountain teas', inDays: 55, price: 20, topics: ['tea'] },
  { title: 'Easter baking', inDays: 90, price: 45, topics: ['baking'], status: 'draft' },
];

export function writeWorkshops(writer: Writer, openedAt: number, now: number): void {
  for (const [index, { title, inDays, price, topics, status = 'publish' }] of WORKSHOPS.entries()) {
    const id = FIRST_WORKSHOP_ID + index;
    addPost(writer, { id, type: 'workshop', status, title, author: 1, at: openedAt + index * 60 });
    writer.meta('postmeta', 'post_id', id, {
      starts_at: `${writer.local(now + inDays * DAY).slice(0, 10)} 18:00:00`,
      price,
      topics: serialize(topics),
      leader: (index % 2) + 1,
      tutor_email: `tutor${index % 3}@example.com`,
    });
  }
}

const JOBS = [
  {
    hook: 'woocommerce_deliver_webhook_async',
    status: 'failed',
    daysAgo: [1, 2, 3],
    message: 'action failed: the address did not answer',
  },
  {
    hook: 'wc_send_invoice',
    status: 'failed',
    daysAgo: [5],
    message: 'action failed: accounts@example.com was refused',
  },
  { hook: 'wc_send_invoice', status: 'complete', daysAgo: [4, 6], message: 'action complete via WP Cron' },
  { hook: 'woocommerce_cleanup_draft_orders', status: 'pending', daysAgo: [2, -1], message: 'action created' },
];

export function writeJobs(writer: Writer, now: number): void {
  writer.add('actionscheduler_groups', { group_id: 1, slug: 'woocommerce' });
  for (const { hook, status, daysAgo, message } of JOBS)
    for (const days of daysAgo) {
      const [id, at, isTried] = [writer.nextId('actionscheduler_actions'), now - days * DAY, status !== 'pending'];
      writer.add('actionscheduler_actions', {
        action_id: id,
        hook,
        status,
        scheduled_date_gmt: utc(at),
        group_id: 1,
        attempts: Number(isTried),
        last_attempt_gmt: isTried ? utc(at) : '0000-00-00 00:00:00',
      });
      writer.add('actionscheduler_logs', { action_id: id, message, log_date_gmt: utc(Math.min(at, now)) });
    }
}

/** As WordPress leaves it: one plugin has an update, and one event of WP-Cron is late. */
export function writeUpdateCheck(writer: Writer, now: number): void {
  const [checkedAt, outdated] = [now - 3600, 'fluent-crm/fluent-crm.php'];
  const versions = Object.fromEntries(PLUGINS.map(({ file, version }) => [file, version]));
  const event = { none: { schedule: 'daily', args: [] } };
  const options = {
    _site_transient_update_core: { last_checked: checkedAt, version_checked: '6.9', updates: [{ response: 'latest' }] },
    _site_transient_update_plugins: {
      last_checked: checkedAt,
      checked: versions,
      response: { [outdated]: { new_version: '2.9.1' } },
    },
    _site_transient_update_themes: { last_checked: checkedAt, checked: { storefront: '4.6.1' }, response: [] },
    cron: {
      [now - 2 * DAY]: { wp_scheduled_delete: event },
      [now + 30 * DAY]: { wp_version_check: event },
      version: 2,
    },
  };
  for (const [name, value] of Object.entries(options))
    writer.add('options', { option_name: name, option_value: serialize(value) });
}
