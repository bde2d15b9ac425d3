import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { isError, type Diagnostic, type Position } from './diagnostic.js';
import { paint, plain, plainLines } from './terminal.js';

const FRAME_WIDTH = 160;
const MAX_FRAMED_BYTES = 1_000_000;

export function displayPath(file: string): string {
  const path = relative(process.cwd(), file);
  return path.startsWith('..') ? file : path || '.';
}

export const formatPosition = ({ file, line, column }: Position): string => `${displayPath(file)}:${line}:${column}`;

/** One line with no code frame, for files that may hold a secret and for logs. */
export function formatLine(diagnostic: Diagnostic): string {
  return plain(`${formatPosition(diagnostic)} ${diagnostic.message} ${diagnostic.fix}`);
}

export function formatPretty(diagnostic: Diagnostic): string {
  const severity = paint(isError(diagnostic) ? 'red' : 'yellow', diagnostic.severity);
  return [
    `${paint('bold', plain(formatPosition(diagnostic)))} ${severity} ${paint('dim', diagnostic.rule)}`,
    `  ${plainLines(diagnostic.message)}`,
    ...codeFrame(diagnostic),
    `  ${paint('green', 'fix:')} ${plain(diagnostic.fix)}`,
    '',
  ].join('\n');
}

export function formatGithub({ severity, file, line, column, rule, message, fix }: Diagnostic): string {
  const data = (text: string): string => plain(text.replaceAll(/[%\r\n]/g, encodeURIComponent));
  const path = data(displayPath(file)).replaceAll(/[:,]/g, encodeURIComponent);
  return `::${severity} file=${path},line=${line},col=${column},title=${rule}::${data(`${message} ${fix}`)}`;
}

/** A problem can point at a folder, or at a file that cannot be read. It is then reported without a frame. */
function linesOf(file: string): string[] | undefined {
  try {
    if (statSync(file).size > MAX_FRAMED_BYTES) return undefined;
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).split(/\r\n?|\n/);
  } catch {
    return undefined;
  }
}

function codeFrame({ file, line, column }: Diagnostic): string[] {
  const lines = linesOf(file);
  if (!lines) return [];
  const gutter = (label: string): string => paint('dim', `  ${label.padStart(String(line).length + 2)} |`);
  const show = (number: number): string =>
    `${gutter(String(number))} ${plain((lines[number - 1] ?? '').slice(0, FRAME_WIDTH))}`;
  const caret = `${gutter('')} ${' '.repeat(Math.min(column, FRAME_WIDTH) - 1)}${paint('red', '^')}`;
  return [...(line > 1 ? [show(line - 1)] : []), show(line), caret];
}
