// A report's input goes in. Out comes what to group, rank and show, or a refusal of a combination that has no meaning.
import { AbilityError } from '../../errors.js';
import type { ModelScope } from '../../model/model.js';
import type { Direction } from '../../model/paging.js';
import { invalidChoice } from '../../model/values.js';
import type { FilterInput } from '../filters/choose.js';
import { chooseField } from '../filters/own-fields.js';
import type { ReportFilterName } from '../filters/table.js';
import { byField } from './by-field.js';
import { figuresOf, measuresOf, type FigureName } from './figures.js';
import type { Grouping } from './grouping.js';
import { GROUPINGS, type GroupName } from './groupings.js';
import { BASIC_MEASURES } from './left-out.js';
import type { Ranking } from './ranking.js';
import type { TotalsInput } from './report-query.js';
import type { Layout } from './report-row.js';

const DEFAULT_LIMIT = 50;
/** For groups with an order of their own, which a cut would leave with a hole. */
const DEFAULT_LIMIT_IN_ORDER = 400;

export interface ReportInput extends TotalsInput, FilterInput<ReportFilterName> {
  readonly group_by?: GroupName;
  readonly then_by?: GroupName;
  readonly by_attribute?: string;
  /** For the group `field`: one of the shop's own plain fields. */
  readonly by_field?: string;
  readonly roll_up?: boolean;
  /** Figures, comma-separated. */
  readonly columns?: string;
  /** A figure, or `change`. */
  readonly orderby?: string;
  readonly order?: Direction;
  readonly rank?: boolean;
  readonly limit?: number;
  readonly include_unsold?: boolean;
  /** Whether to cut the report so that it fits in a tool's result. */
  readonly fit?: boolean;
}

export type ReportKind = 'sales' | 'profit';

export interface Plan {
  readonly groupNames: readonly GroupName[];
  readonly ranking: Ranking;
  readonly layout: Layout;
}

type Objection = (input: ReportInput, isBy: (...names: GroupName[]) => boolean) => string | false | undefined;

/** The combinations that have no meaning. */
const OBJECTIONS: readonly Objection[] = [
  ({ orderby, compare }) =>
    orderby?.toLowerCase() === 'change' &&
    !compare &&
    'orderby "change" needs compare. Send compare: "previous_period" too.',
  ({ group_by: first = 'day', then_by: second }) => first === second && 'then_by must differ from group_by.',
  ({ include_unsold: unsold, group_by: first }) =>
    unsold && first !== 'product' && 'include_unsold needs group_by: "product".',
  ({ include_unsold: unsold, then_by: second, attribute }) =>
    unsold &&
    (second ?? attribute) !== undefined &&
    'A product that did not sell has no second group and no attribute, so include_unsold cannot go with either.',
  ({ by_attribute: name }, isBy) =>
    name !== undefined &&
    !isBy('attribute') &&
    'by_attribute needs group_by or then_by: "attribute". To filter, send attribute: "size:large".',
  ({ by_field: name }, isBy) =>
    name !== undefined &&
    !isBy('field') &&
    'by_field needs group_by or then_by: "field". To filter, send field: "name:value".',
  ({ roll_up: rollsUp }, isBy) =>
    rollsUp &&
    !isBy('category', 'brand', 'tag') &&
    'roll_up needs group_by or then_by: "category" or "brand". A filter always takes in what is below it.',
];

export async function planOf(scope: ModelScope, kind: ReportKind, input: ReportInput): Promise<Plan> {
  const { group_by: firstName = 'day', then_by: secondName } = input;
  const groupNames = secondName ? [firstName, secondName] : [firstName];
  const isBy = (...names: GroupName[]): boolean => names.some((name) => groupNames.includes(name));
  const objection = OBJECTIONS.map((object) => object(input, isBy)).find(Boolean);
  if (objection) throw new AbilityError('invalid_input', objection);

  const groupingOf = async (name: GroupName): Promise<Grouping> =>
    name === 'field' ? byField(await chooseField(scope, input.by_field ?? '')) : GROUPINGS[name];
  const first = await groupingOf(firstName);
  const groupings: Ranking['groupings'] = secondName ? [first, await groupingOf(secondName)] : [first];
  const { shown, main, by } = chooseFigures(kind, input, isBy('tax_rate'));
  const figures = [...shown, by.figure, ...(input.compare ? [main] : [])];
  const measures = [...new Set([...BASIC_MEASURES, ...figures.flatMap(measuresOf)])];
  return {
    groupNames,
    layout: { groupings, shown, main },
    ranking: { groupings, measures, by, ...chooseOrder(first, input), withUnsold: input.include_unsold },
  };
}

function chooseFigures(
  kind: ReportKind,
  { columns = '', orderby }: ReportInput,
  isByTaxRate: boolean,
): Pick<Layout, 'shown' | 'main'> & Pick<Ranking, 'by'> {
  const main = kind === 'profit' ? 'profit' : 'net_sales';
  const usual: FigureName[] =
    kind === 'profit'
      ? ['net_sales', ...figuresOf('profit')]
      : [...figuresOf(), ...(isByTaxRate ? figuresOf('tax_rate') : [])];
  const allowed = [...new Set([...usual, ...figuresOf(), ...figuresOf('named')])];
  const checked = (name: string, what: string): FigureName => {
    const figure = allowed.find((one) => one === name.trim().toLowerCase());
    if (figure) return figure;
    const needsRate = figuresOf('tax_rate').some((one) => one === name);
    throw invalidChoice(needsRate ? `${name} needs a group by tax_rate. Here ${what}` : what, allowed, name);
  };
  // Rows have these whatever is named.
  const givenAnyway = ['', 'change', ...(isByTaxRate ? ['rate'] : [])];
  const named = columns.split(',').filter((name) => !givenAnyway.includes(name.trim()));
  const isChange = orderby?.toLowerCase() === 'change';
  return {
    main,
    shown: named.length > 0 ? [...new Set(named.map((name) => checked(name, 'each of columns')))] : usual,
    by: { figure: orderby === undefined || isChange ? main : checked(orderby, 'orderby'), isChange },
  };
}

function chooseOrder(
  { hasOwnOrder, unit }: Grouping,
  { rank, orderby, order, limit }: ReportInput,
): Pick<Ranking, 'sort' | 'order' | 'limit' | 'keepsLatest'> {
  // Only calendar units keep their order against an orderby.
  const isRanked = rank ?? (hasOwnOrder === true && unit === undefined && orderby !== undefined);
  const isInOrder = hasOwnOrder === true && !isRanked;
  return {
    sort: isRanked ? 'byFigure' : 'natural',
    order: order ?? (isInOrder ? 'asc' : 'desc'),
    limit: limit ?? (isInOrder ? DEFAULT_LIMIT_IN_ORDER : DEFAULT_LIMIT),
    keepsLatest: isInOrder && unit !== undefined && limit === undefined,
  };
}
