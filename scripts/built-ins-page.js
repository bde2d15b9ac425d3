import { BUILT_IN_FOLDER } from '../dist/manifest/discover.js';
import { checkFolders } from '../dist/manifest/validate.js';

const code = (text) => `\`${text}\``;

function valuesOf({ type, enum: choices, format, minimum, maximum, default: fallback }) {
  if (format === 'period') return '[a period](reports.md#periods)';
  if (format === 'commas') return 'values, comma-separated';
  const kind = choices?.map(code).join(', ') ?? format ?? (maximum ? `${minimum} to ${maximum}` : type);
  return fallback === undefined ? kind : `${kind}; default ${code(fallback)}`;
}

function outline(schema) {
  return Object.entries(schema.properties)
    .map(([key, own]) => {
      const inner = own.items ?? own;
      return `${key}${own.items ? '[]' : ''}${inner.properties ? ` { ${outline(inner)} }` : ''}`;
    })
    .join(', ');
}

function section({ slug, description, input_schema: input, output_schema: output, pii_fields: masked }) {
  const rows = Object.entries(input.properties).map(
    ([name, own]) => `| ${code(name)} | ${valuesOf(own)} | ${own.description} |`,
  );
  return [
    `## ${slug}`,
    description,
    ...(rows.length > 0 ? [['| Argument | Values | Meaning |', '|---|---|---|', ...rows].join('\n')] : []),
    `Gives: ${code(outline(output))}`,
    `Masked: ${masked.map(code).join(', ') || 'nothing'}.`,
  ].join('\n\n');
}

export async function builtInsPage() {
  const introduction = `<!-- Written by "npm run generate" from the manifests in abilities.d. Do not edit. -->
# Built-in abilities

The tool of \`flavor/name\` is \`flavor-name\`. \`profit-report\` needs the capability \`flavor_view_cost\`, and the others need
\`manage_options\`. All but \`site-info\` and \`content-query\` need WooCommerce. \`invoices-query\` also needs PDF Invoices &
Packing Slips or Primer MyData, and \`subscriptions-query\` needs WooCommerce Subscriptions.

[Reports](reports.md) explains periods, groups and filters, and [Figures](figures.md) defines the numbers.`;
  const { documents } = await checkFolders([BUILT_IN_FOLDER]);
  return `${[introduction, ...documents.map(({ manifest }) => section(manifest))].join('\n\n')}\n`;
}
