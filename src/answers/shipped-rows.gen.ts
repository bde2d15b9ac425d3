// Written by "npm run generate" from the relations that we ship. Do not edit.
import type { Personal } from '../model/column.js';

export interface ShippedRows {
  'site.users': {
    /** The user's id. */
    id: number;
    /** Their first role, such as administrator. A user can have several, so ask roles who has one. */
    role: string | null;
    /** All their roles. */
    roles: (string | number)[];
    /** When the account was made. */
    registered_at: string | null;
    /** When their newest session began. WordPress forgets a session at sign-out, so NULL does not mean never. */
    last_login_at: string | null;
    /** Their login. */
    login: Personal | null;
    /** Their e-mail. */
    email: Personal | null;
    /** The name that the site shows. */
    display_name: Personal | null;
    /** Their first name. */
    first_name: Personal | null;
    /** Their last name. */
    last_name: Personal | null;
  };
  'site.comments': {
    /** The comment's id. */
    id: number;
    /** The post that it is on. */
    post_id: number;
    /** The comment that it answers. */
    parent_id: number | null;
    /** comment, review, pingback or trackback. */
    type: string;
    /** approved, pending or spam. */
    status: string;
    /** When it was written. */
    created_at: string | null;
    /** Its author, if they were signed in. */
    user_id: number | null;
    /** The words of one that is approved, which are public. NULL for any other. */
    text: string | null;
    /** Its author's name. */
    author: Personal | null;
    /** Their e-mail. */
    email: Personal | null;
    /** Their IP address. */
    ip: Personal | null;
    /** The words of one that is not approved. */
    pending_text: Personal | null;
  };
  'edd.orders': {
    /** The order's id. */
    id: number | null;
    /** The number that the buyer sees. */
    number: string | null;
    /** Such as complete, pending, failed, refunded or partially_refunded. */
    status: string | null;
    /** Whether it was made in test mode. */
    is_test: boolean | null;
    /** Whether the plugin's gross earnings count it. They take in test orders, those on hold, and refunded ones in full. */
    is_counted: boolean | null;
    /** Its currency's code. */
    currency: string | null;
    /** Before discount and tax. */
    subtotal: string | null;
    /** What was taken off. */
    discount: string | null;
    /** Its tax. */
    tax: string | null;
    /** What was charged, with tax and before any refund. */
    total: string | null;
    /** When it was placed. */
    created_at: string | null;
    /** The plugin's own id for the buyer. It is no user's id. */
    customer_id: number | null;
    /** The buyer's account. NULL for a guest. */
    user_id: number | null;
    /** The buyer's e-mail. */
    email: Personal | null;
  };
  'edd.order_lines': {
    /** The line's id. */
    id: number | null;
    /** Its order. */
    order_id: number | null;
    /** What was bought. */
    product_id: number | null;
    /** Its name at the time, with any price option. */
    name: string | null;
    /** How many, before any refund. */
    quantity: number | null;
    /** After discount, with tax, and before any refund. */
    total: string | null;
  };
  'edd.refunds': {
    /** The refund's id. */
    id: number | null;
    /** The order that was refunded. */
    order_id: number | null;
    /** Its currency's code. */
    currency: string | null;
    /** What was given back, with tax, as a positive amount. */
    amount: string | null;
    /** When it was refunded. */
    created_at: string | null;
  };
  'edd.products': {
    /** The post's id. */
    id: number;
    /** publish, draft, pending, private or future. */
    status: string;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** Its title. */
    title: string | null;
    /** Its price, or that of one of its price options. The currency is taken to be that of the newest order. */
    price: string | null;
  };
  'events.events': {
    /** The post's id. */
    id: number;
    /** publish, draft, pending, private or future. */
    status: string;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** Its title. */
    title: string | null;
    /** When it begins. */
    starts_at: string | null;
    /** When it ends. An all-day event ends at 23:59:59. */
    ends_at: string | null;
    /** Whether it takes whole days. */
    is_all_day: boolean | null;
    /** Its venue, or the first of several. */
    venue_id: number | null;
  };
  'events.venues': {
    /** The post's id. */
    id: number;
    /** publish, draft, pending, private or future. */
    status: string;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** Its name. */
    name: string | null;
    /** Its city. */
    city: string | null;
    /** Its country's name. */
    country: string | null;
  };
  'flamingo.entries': {
    /** The post's id. */
    id: number;
    /** publish or flamingo-spam. */
    status: string;
    /** When it was sent. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** The title of its form. */
    form: string | null;
    /** Whether it is marked as spam. */
    is_spam: boolean | null;
  };
  'flamingo.answers': {
    /** The answer's id. */
    id: number | null;
    /** Its message. */
    entry_id: number | null;
    /** The field's name in the form, such as your-email. */
    field: string | null;
    /** What was sent. Several choices have commas between them. */
    value: Personal | null;
  };
  'fluentforms.entries': {
    /** The entry's id. */
    id: number | null;
    /** The title of its form. */
    form: string | null;
    /** Whether it is marked as spam. */
    is_spam: boolean | null;
    /** Whether it is marked as read. Spam never is. */
    is_read: boolean | null;
    /** When it was sent. */
    created_at: string | null;
    /** The user who sent it, if they were signed in. */
    user_id: number | null;
  };
  'fluentforms.answers': {
    /** The answer's id. */
    id: number | null;
    /** Its entry. */
    entry_id: number | null;
    /** The field's name in the form, such as email. A part of one is written names.first_name. */
    field: string | null;
    /** What was sent. */
    value: Personal | null;
  };
  'gravityforms.entries': {
    /** The entry's id. */
    id: number | null;
    /** The title of its form. */
    form: string | null;
    /** Whether it is marked as spam. */
    is_spam: boolean | null;
    /** Whether it is marked as read. */
    is_read: boolean | null;
    /** When it was sent. */
    created_at: string | null;
    /** The user who sent it, if they were signed in. */
    user_id: number | null;
  };
  'gravityforms.answers': {
    /** The answer's id. */
    id: number | null;
    /** Its entry. */
    entry_id: number | null;
    /** The field's number in its form, such as 2. A part of one is written 1.3. */
    field: string | null;
    /** The field's label. */
    label: string | null;
    /** What was sent. */
    value: Personal | null;
  };
  'site.jobs': {
    /** The job's id. */
    id: number | null;
    /** The name of the work that it does. */
    hook: string | null;
    /** Its group, which often names the plugin. */
    group: string | null;
    /** pending, in-progress, complete, failed or canceled. */
    status: string | null;
    /** When it was or is due. */
    scheduled_at: string | null;
    /** When it was last tried. */
    last_attempt_at: string | null;
    /** How often it was tried. */
    attempts: number | null;
    /** Whether it is pending, and past its time. */
    is_overdue: boolean | null;
    /** The last line of its log, which for a failed job is the reason. */
    last_message: Personal | null;
  };
  'koko.days': {
    /** The site's day. */
    day: string | null;
    /** The visitors on that day. One who returns on another day counts again. */
    visitors: number | null;
    /** The pages that they viewed. */
    pageviews: number | null;
  };
  'koko.pages': {
    /** The site's day. */
    day: string | null;
    /** The page's path. NULL if it holds an e-mail address. */
    path: string | null;
    /** Its post, of any type. NULL for the home page and archives. */
    post_id: number | null;
    /** The page's visitors on that day. */
    visitors: number | null;
    /** How often it was viewed. */
    pageviews: number | null;
  };
  'koko.referrers': {
    /** The site's day. */
    day: string | null;
    /** Such as google.com. */
    host: string | null;
    /** The visitors that it sent on that day. */
    visitors: number | null;
    /** The views that came from it. */
    pageviews: number | null;
  };
  'site.media': {
    /** The post's id. */
    id: number;
    /** publish, draft, pending, private or future. */
    status: string;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** Such as image/png. */
    mime_type: string | null;
    /** Whether it has an alternative text. */
    has_alt_text: boolean | null;
    /** Its title. */
    title: Personal | null;
    /** Its path in the uploads folder. */
    file: Personal | null;
  };
  'pmpro.levels': {
    /** The level's id. */
    id: number | null;
    /** Its name. */
    name: string | null;
    /** What it costs to join. */
    initial_payment: string | null;
    /** What each renewal costs. 0 if it does not renew. */
    billing_amount: string | null;
  };
  'pmpro.memberships': {
    /** The spell's id. */
    id: number | null;
    /** The member. */
    user_id: number | null;
    /** The level. */
    level_id: number | null;
    /** Such as active, expired, cancelled, admin_cancelled or changed. One that is past its end stays active, with access, until the plugin's job runs. */
    status: string | null;
    /** When it began. */
    started_at: string | null;
    /** When it ends or was ended. NULL if it has no end. */
    ends_at: string | null;
  };
  'pmpro.payments': {
    /** The payment's id. */
    id: number | null;
    /** Who paid. */
    user_id: number | null;
    /** The level that was paid for. */
    level_id: number | null;
    /** Such as success, pending, refunded or error. A refund changes only this. */
    status: string | null;
    /** Whether it was made in the sandbox. */
    is_test: boolean | null;
    /** Whether the plugin's revenue report counts it. That takes in pending payments. While the site is in sandbox mode, it counts the test payments alone. */
    is_counted: boolean | null;
    /** What was charged, with tax. */
    total: string | null;
    /** The tax in it. */
    tax: string | null;
    /** When it was made. */
    created_at: string | null;
  };
  'site.posts': {
    /** The post's id. */
    id: number;
    /** post or page. */
    type: string;
    /** publish, draft, pending, private or future. */
    status: string;
    /** Its title. */
    title: string;
    /** Its slug. A draft can lack one. */
    slug: string | null;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The first 55 words of its excerpt, or else of its text. NULL if it has a password. */
    excerpt: string | null;
    /** Its text, which is shown without markup. NULL if it has a password. */
    text: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** The user who last saved it in the editor. NULL if that was not recorded. */
    modified_by_id: number | null;
    /** Its categories and tags. */
    term_ids: (string | number)[] | null;
  };
  'rankmath.pages': {
    /** The post's id. */
    id: number;
    /** post or page. */
    type: string;
    /** publish, draft, pending, private or future. */
    status: string;
    /** Its title. */
    title: string;
    /** Its slug. A draft can lack one. */
    slug: string | null;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The first 55 words of its excerpt, or else of its text. NULL if it has a password. */
    excerpt: string | null;
    /** Its text, which is shown without markup. NULL if it has a password. */
    text: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** The user who last saved it in the editor. NULL if that was not recorded. */
    modified_by_id: number | null;
    /** Its categories and tags. */
    term_ids: (string | number)[] | null;
    /** Its title for search engines. Variables such as %sitename% are not filled in. */
    seo_title: string | null;
    /** Its description for search engines. */
    meta_description: string | null;
    /** The phrases that it should be found by, with commas between them. The first is the main one. */
    focus_keyword: string | null;
    /** Whether this page itself is hidden from search engines. A setting for its whole type is not seen. */
    is_noindex: boolean | null;
  };
  'redirection.redirects': {
    /** The redirect's id. */
    id: number | null;
    /** The path or pattern that it matches, with no query string. NULL if it holds an e-mail address. */
    path: string | null;
    /** Where it leads, likewise. Also NULL if it gives an error, or depends on a condition. */
    target: string | null;
    /** The HTTP status, such as 301. */
    code: number | null;
    /** How often it was used. The plugin does not count a rule that gives an error. */
    hits: number | null;
    /** Whether it is on. */
    is_enabled: boolean | null;
    /** When it was last used. The plugin writes this by the database server's clock, which is taken to be UTC. */
    last_hit_at: string | null;
  };
  'redirection.not_found': {
    /** The request's id. */
    id: number | null;
    /** What was asked for, with no query string. NULL if it holds an e-mail address. */
    path: string | null;
    /** When. */
    created_at: string | null;
  };
  'site.terms': {
    /** The term's id. */
    id: number | null;
    /** category or post_tag. */
    taxonomy: string | null;
    /** Its name. */
    name: string | null;
    /** Its slug. WordPress stores one in another script percent-encoded. */
    slug: string | null;
    /** The category that it is under. */
    parent_id: number | null;
  };
  'yoast.pages': {
    /** The post's id. */
    id: number;
    /** post or page. */
    type: string;
    /** publish, draft, pending, private or future. */
    status: string;
    /** Its title. */
    title: string;
    /** Its slug. A draft can lack one. */
    slug: string | null;
    /** When it was made or published. */
    created_at: string | null;
    /** When it was last changed. */
    modified_at: string | null;
    /** The first 55 words of its excerpt, or else of its text. NULL if it has a password. */
    excerpt: string | null;
    /** Its text, which is shown without markup. NULL if it has a password. */
    text: string | null;
    /** The user who is its author. */
    author_id: number | null;
    /** The post that it is under. */
    parent_id: number | null;
    /** The user who last saved it in the editor. NULL if that was not recorded. */
    modified_by_id: number | null;
    /** Its categories and tags. */
    term_ids: (string | number)[] | null;
    /** Its title for search engines. Variables such as %%sitename%% are not filled in. */
    seo_title: string | null;
    /** Its description for search engines. */
    meta_description: string | null;
    /** The phrase that it should be found by. */
    focus_keyword: string | null;
    /** Whether this page itself is hidden from search engines. A setting for its whole type is not seen. */
    is_noindex: boolean | null;
  };
}
