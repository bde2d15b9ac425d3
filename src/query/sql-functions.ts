// What the analysis knows of the server's functions, by their names in upper case.
import type { ColumnType } from '../model/column.js';

export const COUNTS = ['COUNT', 'ROW_NUMBER', 'RANK', 'DENSE_RANK'];
/** Their arguments come from other rows than the current one, as a window function's do. */
export const AGGREGATES =
  /^(SUM|AVG|COUNT|MIN|MAX|ANY_VALUE|GROUP_CONCAT|JSON_\w+AGG|BIT_(AND|OR|XOR)|STD(DEV\w*)?|VAR(IANCE|_\w+)|ST_COLLECT)$/;
export const KEEPS_THE_VALUE = ['MIN', 'MAX', 'ANY_VALUE'];
export const KEEPS_THE_TYPE = ['ROUND', 'ABS', 'COALESCE', 'IFNULL', 'NULLIF', 'GREATEST', 'LEAST'];
export const KEEPS_THE_WHOLE = /^(LOWER|UPPER|[LU]CASE|[LR]TRIM|COALESCE|IFNULL|JSON_(EXTRACT|UNQUOTE|VALUE))$/;
/** These give a number or a date, in which nothing is left of a text. */
export const CONVERSIONS =
  /^(DATE(_FORMAT|DIFF|_ADD|_SUB)?|STR_TO_DATE|FROM_UNIXTIME|UNIX_TIMESTAMP|CONVERT_TZ|TIMESTAMP(DIFF)?|TIME|YEAR(WEEK)?|QUARTER|(MONTH|DAY)(NAME)?|WEEK(DAY)?|DAYOF\w+|HOUR|ROUND|FORMAT|ABS)$/;
/** These tell whether, or where, one text occurs in another. */
export const SEARCHES = /^(LOCATE|INSTR|STRCMP|REGEXP_(LIKE|INSTR)|JSON_SEARCH)$/;
/** These test whether a list has an item, as a whole. */
export const MEMBERSHIP_TESTS = /^(FIND_IN_SET|JSON_CONTAINS|FIELD)$/;
export const TAKES_A_UNIT = ['TIMESTAMPDIFF', 'TIMESTAMPADD', 'GET_FORMAT'];
export const RESULT_TYPES: Partial<Record<ColumnType, readonly string[]>> = {
  text: ['CONCAT', 'CONCAT_WS', 'GROUP_CONCAT', 'LOWER', 'UPPER', 'LEFT', 'RIGHT', 'REPLACE', 'DATE_FORMAT'],
  integer: ['DATEDIFF', 'TIMESTAMPDIFF', 'YEAR', 'QUARTER', 'MONTH', 'WEEK', 'WEEKDAY', 'HOUR'],
  day: ['DATE'],
};
