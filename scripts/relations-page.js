import { describeRelation } from '../dist/model/describe.js';

const INTRODUCTION = `<!-- Written by "npm run generate" from the relations' declarations. Do not edit. -->
# Relations

A relation is a table that exists only while a statement runs. It has the same columns on every site, however the site stores
the data. Write \`{{shop.orders}}\` in a manifest's \`sql\`, or \`shop.from('orders')\` in a handler, or let an agent
[explore](explore.md) it. [Querying](querying.md) has the rules and examples, and [Your own data](own-data.md) shows how to declare
more. \`flavor-mcp relations\` prints this page with your own relations, columns and fields.

The relations of \`shop\` need WooCommerce, and those of \`site\` need no plugin. Each other namespace is a
[plugin's](plugins.md), and is on where that plugin is active.

A type that ends in \`?\` can be NULL. A personal column is \`[redacted]\` for a masked caller, and a cost column needs the
capability \`flavor_view_cost\`. A column marked † is not in \`*\`, so a statement must name it.`;

const rowOf = ({ name, type, nullable, class: kind, in_star: isStarred, meaning }) =>
  `| \`${name}\`${isStarred ? '' : ' †'} | ${type}${nullable ? '?' : ''} | ${kind === 'plain' ? '' : kind} | ${meaning} |`;

const linkOf = ({ name, to, many }) => `\`${name}\` (${many ? 'many' : 'one'} of \`${to}\`)`;

const sectionOf = ({ full_name: name, description, columns, links }) =>
  [`## ${name}`, '', description, '', '| Column | Type | Class | Meaning |', '|---|---|---|---|']
    .concat(columns.map(rowOf), links.length > 0 ? ['', `Its links are ${links.map(linkOf).join(', ')}.`] : [])
    .join('\n');

export function relationsPage(model) {
  const rank = ({ name }) => ['site', 'shop'].indexOf(name.split('.')[0]);
  const relations = [...model.relations.values()].toSorted((a, b) => rank(b) - rank(a));
  return `${[INTRODUCTION, ...relations.map((relation) => sectionOf(describeRelation(model, relation)))].join('\n\n')}\n`;
}
