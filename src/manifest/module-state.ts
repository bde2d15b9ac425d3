// Whether a handler can keep a value from one call to the next. esbuild writes each module-level variable as `var`.
import { transform } from 'esbuild';

const MUTABLE_STATE_PATTERNS = [
  // A variable that is no function, literal, alias or import.
  /^var (?!__|\w+_exports )[\w$]+(?:[;,]| = (?:null;|(?!async\b|function\b|\((?!\()|[\w$]+ =>|["`\d]|\/(?!\*)|require\(|__|[\w$.]+;)))/m,
  // A property of a function.
  /^(?!module\.)[\w$]+\.[\w$.]+ = /m,
  /\bglobalThis\b|\bglobal\./,
];

/** With each variable declared as a constant, esbuild reports any assignment to one, in whatever syntax. */
const reassignsVariable = (code: string): Promise<boolean> =>
  transform(code.replaceAll(/^var /gm, 'const '), {
    logLevel: 'silent',
    logOverride: { 'assign-to-constant': 'error' },
  }).then(
    () => false,
    () => true,
  );

export const detectModuleState = async (code: string): Promise<boolean> =>
  MUTABLE_STATE_PATTERNS.some((pattern) => pattern.test(code)) || (await reassignsVariable(code));
