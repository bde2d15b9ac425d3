// What an agent sends to `explore`, and the limits of it.
import { AbilityError } from '../../errors.js';
import type { Paging } from '../paging.js';
import type { SalesPeriod } from '../relation.js';

export const OPERATORS = [
  '=',
  '!=',
  '<',
  '<=',
  '>',
  '>=',
  'contains',
  'starts with',
  'empty',
  'not empty',
  'in',
  'not in',
  'during',
] as const;

export type Operator = (typeof OPERATORS)[number];

export interface Condition {
  readonly column: string;
  readonly is: Operator;
  readonly value?: string;
  readonly values?: readonly string[];
  readonly other?: string;
}

export interface LinkCondition {
  readonly link: string;
  readonly where?: readonly Condition[];
}

export interface ExploreRequest extends Paging, Pick<SalesPeriod, 'date_basis'> {
  readonly from?: string;
  readonly describe?: boolean;
  readonly columns?: readonly string[];
  readonly where?: readonly Condition[];
  readonly any?: readonly Condition[];
  readonly has?: readonly LinkCondition[];
  readonly has_no?: readonly LinkCondition[];
  readonly group_by?: readonly string[];
  readonly measures?: readonly string[];
  readonly having?: readonly Condition[];
  readonly order_by?: readonly string[];
}

export const LIMITS = { links: 3, conditions: 20, groups: 3, values: 200, columns: 100, measures: 20, joins: 12 };

export function invalid(message: string): never {
  throw new AbilityError('invalid_input', message);
}

/** An agent's own text, as a message repeats it. */
export const quoted = (text: string): string => JSON.stringify(text.slice(0, 64));

export function checkLimits(request: ExploreRequest): void {
  const { where = [], any = [], having = [], has = [], has_no: hasNo = [], order_by: sorting = [] } = request;
  const linked = [...has, ...hasNo];
  const conditions = [...where, ...any, ...having, ...linked.flatMap((one) => one.where ?? [])];
  const counts = [
    [
      conditions.length + linked.filter((one) => !one.where?.length).length,
      LIMITS.conditions,
      'conditions',
      'Use "in" with values for alternatives.',
    ],
    [
      conditions.reduce((sum, { values }) => sum + (values?.length ?? 0), 0),
      LIMITS.values,
      'values',
      'Use a range, or "has".',
    ],
    [request.group_by?.length ?? 0, LIMITS.groups, 'groups', 'Put the others in conditions.'],
    [request.columns?.length ?? 0, LIMITS.columns, 'columns', 'Ask for fewer.'],
    [
      Math.max(request.measures?.length ?? 0, sorting.length),
      LIMITS.measures,
      'measures or sortings',
      'Ask for fewer.',
    ],
  ] as const;
  for (const [count, limit, what, advice] of counts)
    if (count > limit) invalid(`This has ${count} ${what}, and the limit is ${limit}. ${advice}`);
}
