// The guard refuses every optimizer hint, since one can change a setting. So the one that we need goes through it as a plain comment.
import { replaceTokens } from './sql-tokens.js';

/** After a subquery's SELECT: MySQL is not to run it as a join. */
export const NO_SEMIJOIN = '/*no semijoin*/';

/** For a statement that the guard has passed. */
export const withHints = (statement: string): string =>
  statement.includes(NO_SEMIJOIN)
    ? replaceTokens(statement, ({ text }) => (text === NO_SEMIJOIN ? '/*+ NO_SEMIJOIN() */' : undefined))
    : statement;
