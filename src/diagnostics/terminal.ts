import { styleText } from 'node:util';

/** Text from a file or a shop, made unable to move the cursor, recolour or reorder a terminal's line. */
export function plain(text: string): string {
  return text.replaceAll(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export const plainLines = (text: string): string => text.split('\n').map(plain).join('\n');

export function paint(style: 'red' | 'yellow' | 'green' | 'dim' | 'bold', text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

export const shellWord = (text: string): string =>
  /^[\w@.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
