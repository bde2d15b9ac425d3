import { PLUGINS } from '../dist/woocommerce/plugins.js';
import { UNSUPPORTED_PLUGINS } from '../dist/woocommerce/plugins/unsupported.js';

const table = (heading, plugins) =>
  [`| Plugin | ${heading} |`, '|---|---|', ...plugins.map(({ name, effect }) => `| ${name} | ${effect} |`)].join('\n');

const RUN = 'On a site that the plugin wrote, against its own answers';

const PACKS = [
  ['Contact Form 7, with Flamingo', 'flamingo', `${RUN} (Flamingo 2.6)`],
  ['Fluent Forms', 'fluentforms', 'Likewise (6.2)'],
  ['Gravity Forms', 'gravityforms', 'Likewise (2.10)'],
  ['Yoast SEO', 'yoast', 'Likewise (28.3)'],
  ['Paid Memberships Pro', 'pmpro', 'Likewise, with its revenue report (3.8)'],
  ['The Events Calendar', 'events', 'Likewise (6.17)'],
  ['Koko Analytics', 'koko', 'Likewise (2.3)'],
  ['Redirection', 'redirection', 'Likewise (5.8)'],
  ['Easy Digital Downloads', 'edd', 'Likewise, with its earnings report (3.6)'],
  ['Rank Math', 'rankmath', 'Against its source only (1.0.273). It was never run.'],
];

function packsTable({ relations }) {
  const namesIn = (namespace) => [...relations.keys()].filter((name) => name.startsWith(`${namespace}.`));
  const rows = PACKS.map(
    ([name, namespace, check]) => `| ${name} | \`${namesIn(namespace).join('`, `')}\` | ${check} |`,
  );
  return ['| Plugin | Relations | How it was checked |', '|---|---|---|', ...rows].join('\n');
}

export const pluginsPage = (
  model,
) => `<!-- Written by "npm run generate" from scripts/plugins-page.js and src/woocommerce/plugins. Do not edit. -->
# Plugins

Some plugins have data of their own, and some change what WooCommerce's tables mean. \`flavor-mcp doctor\` names those of this page
that are active on a site. For any other plugin's data, run [discover](discover.md).

## Packs

A pack is a file of [relations](relations.md) for one plugin, which an agent can [explore](explore.md). It is on where that plugin
is active. Each is in \`abilities.d/relations\` of the installation, and is written as [your own](own-data.md) would be.

${packsTable(model)}

- \`is_counted\` says that the plugin's own report counts a row. Paid Memberships Pro counts pending payments, and Easy Digital
  Downloads counts test orders.
- Paid Memberships Pro's monthly report uses one offset from UTC for the whole year. Our months are the site's, so a payment
  near midnight can fall in another.
- Fluent Forms keeps its times in a column that the database server shifts by its own zone. A copy on a server in another zone,
  as \`--dump\` is for a server that was not in UTC, shows them shifted.

Any answer in a form can be personal, so \`value\` always is. To let agents count by one choice, make it a plain column of the
entries. The \`field\` of \`answers\` gives its name.

\`\`\`yaml
extend: flamingo.entries
columns:
  topic: { meta: _field_topic, type: list, personal: false }
---
extend: fluentforms.entries
columns:
  topic:
    sql: (SELECT field_value FROM {{fluentform_entry_details}} WHERE submission_id = this.id AND field_name = 'dropdown' LIMIT 1)
    personal: false
---
extend: gravityforms.entries
columns:
  topic:
    sql: (SELECT meta_value FROM {{gf_entry_meta}} WHERE entry_id = this.id AND form_id = 1 AND meta_key = '4' LIMIT 1)
    personal: false
\`\`\`

Another form can use the same name or number for something personal, which is why the last one names its form.

## Plugins that change figures, and that we allow for

What one of them has written counts even after it is switched off. WooCommerce Subscriptions and SkyVerge's numbers are
tested on data that they wrote. The others are tested on rows that were made to match their source, and were never run.

${table('What flavor-mcp does', PLUGINS)}

Dokan can write one refund on both an order and its copy. A copy's refund is taken to be such a repeat when the order has a
refund for the same amount within five minutes of it, or a full refund at any time.

Booster and Tyche build a number from their settings each time that they show it, and so do we. A shortcode in a prefix or
suffix is not run.

The plugins behind gift cards, warehouses, contacts and invoices are in [Figures](figures.md), and those that store exchange
rates are in [Reports](reports.md#one-currency).

## Those that we do not allow for

\`doctor\` warns of these, since the shop's own reports may disagree with ours.

${table('What to expect', UNSUPPORTED_PLUGINS)}
`;
