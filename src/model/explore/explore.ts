// `explore`: a question and the patterns of its tool go in, and the answer comes out. It knows no relation by name, and no text
// of the agent's becomes SQL. The stages are in this folder: reach, paths, filter, then rows or groups, then notices.
import { baseOf } from '../column.js';
import { classNameOf } from '../describe.js';
import type { ModelScope } from '../model.js';
import { toPage } from '../paging.js';
import type { Relation } from '../relation.js';
import { readGroups } from './groups.js';
import { missingValues } from './notices.js';
import type { Context } from './paths.js';
import { reachOf } from './reach.js';
import { checkLimits, invalid, type ExploreRequest } from './request.js';
import { readRows, type Row } from './rows.js';

/** Room for the keys beside the rows, and for notices. */
const FRAME_BYTES = 1500;

function describe({ reach, request: { from } }: Context): object {
  if (from === undefined)
    return { relations: [...reach.relations.values()].map(({ name, description }) => ({ name, description })) };
  const relations = new Set(
    from
      .split(',')
      .filter((name) => name.trim() !== '')
      .map((name) => reach.find(name)),
  );
  return {
    relations: [...relations].map((relation) => ({
      name: relation.name,
      description: relation.description,
      columns: Object.entries(relation.columns)
        .filter(([name]) => reach.columnsOf(relation).includes(name))
        .map(([name, column]) => ({
          name,
          type: baseOf(column.type),
          class: classNameOf(column),
          description: column.meaning,
        })),
      links: [...reach.linksOf(relation)].map(([name, { to, isMany }]) => ({ name, to, many: isMany })),
    })),
  };
}

function relationOf({ reach, request: { from, date_basis: basis } }: Context): Relation {
  if (from === undefined) invalid(`Send from, which is one of: ${[...reach.relations.keys()].join(', ')}.`);
  if (from.includes(','))
    invalid('from takes several relations only with describe. Send one, and reach the others by its links.');
  const relation = reach.find(from);
  if (basis !== undefined && !relation.periodColumns)
    invalid(
      `${relation.name} has no period, so date_basis means nothing there. Leave it out, and put a condition on the date that you mean.`,
    );
  return relation;
}

/** As many rows as fit. */
function withinBytes(rows: readonly (() => Row)[], maxBytes: number): Row[] {
  const kept: Row[] = [];
  let left = maxBytes - Math.min(FRAME_BYTES, maxBytes / 2);
  for (const showRow of rows) {
    const row = showRow();
    left -= Buffer.byteLength(JSON.stringify(row)) + 1;
    if (left < 0) break;
    kept.push(row);
  }
  return kept;
}

export async function explore(
  scope: ModelScope,
  patterns: readonly string[],
  request: ExploreRequest,
): Promise<object> {
  checkLimits(request);
  const context = { scope, request, reach: reachOf(scope.model, patterns, scope.site) };
  if (request.describe) return describe(context);
  const relation = relationOf(context);
  const isGrouped = (request.group_by ?? request.measures) !== undefined;
  if (request.having && !isGrouped)
    invalid('having tests the measures of groups. Send group_by too, or put the condition in where.');

  const found = await (isGrouped ? readGroups : readRows)(context, relation);
  const [page, info] = toPage(found.rows, found.total, request);
  const rows = withinBytes(page, scope.maxBytes);
  const isCut = rows.length < page.length;
  // Measures with no groups give one row even of nothing.
  const isEmpty =
    found.total === 0 || (isGrouped && !request.group_by && rows.every((row) => !Object.values(row).some(Boolean)));
  const notices = [
    ...((request.page ?? 1) === 1 ? await missingValues(context, relation, isEmpty) : []),
    ...found.notices(),
    ...(isCut
      ? [
          `This page is cut to ${rows.length} rows by the size limit, and the next page does not have the rest. Ask for fewer columns${rows.length > 0 ? `, or send per_page: ${rows.length}` : ''}.`,
        ]
      : []),
  ];
  return { rows, ...info, has_more: info.has_more || isCut, ...(notices.length > 0 && { notice: notices.join(' ') }) };
}
