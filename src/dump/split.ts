// Cuts a dump into statements, as the mysql client would. That client is not used, since it also runs commands.
// All text here is latin1, one character a byte, so that any character set and binary values pass unchanged.

export interface Statement {
  /** Where it starts. */
  readonly line: number;
  readonly text: string;
  /** The text without its comments and with its strings emptied. What a conditional comment holds counts as code. */
  readonly code: string;
  /** `command`: it ends at a backslash, which starts a command of the client. `open`: the file ends within it. */
  readonly flaw?: 'command' | 'open' | 'too-long';
}

/** An INSERT past this is sent in several, so that one huge statement costs no more memory than many small ones. */
const BATCH_BYTES = 1024 * 1024;
export const MAX_STATEMENT_BYTES = 128 * 1024 * 1024;
/** The most that one step looks ahead. */
const LOOKAHEAD = 64;
const INSERT_HEAD = /^(?:INSERT|REPLACE)\b(?:`[^`]*`|[^`'"]){0,20000}?\bVALUES?(?=\s*\()/i;

const [NEWLINE, SPACE, BACKSLASH, BACKTICK, STAR, SLASH] = [10, 32, 92, 96, 42, 47];
const [QUOTE, DOUBLE_QUOTE, HASH, DASH, OPENING, CLOSING, COMMA] = [39, 34, 35, 45, 40, 41, 44];
const [ZERO, LETTER_X] = [48, 120];

/** Bytes that are added one at a time. */
class Run {
  bytes = Buffer.allocUnsafe(2 * BATCH_BYTES);
  length = 0;

  reserve(more: number): void {
    if (this.length + more > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * (this.length + more));
  }
  add(byte: number): void {
    this.bytes[this.length++] = byte;
  }
  write(text: string): void {
    this.length += this.bytes.write(text, this.length, 'latin1');
  }
  take(): string {
    const text = this.bytes.toString('latin1', 0, this.length);
    this.length = 0;
    return text;
  }
}

class Splitter {
  readonly #text = new Run();
  readonly #code = new Run();
  #found: Statement[] = [];
  /** The byte that opened the string, name or comment that we are in. */
  #inside = 0;
  #isConditional = false;
  #depth = 0;
  /** Since the last statement ended, comments and white space included. */
  #bytesRead = 0;
  #line = 1;
  #firstLine = 1;
  #delimiter = Buffer.from(';');
  #rest: Buffer = Buffer.alloc(0);

  /** Without a chunk, the file has ended. */
  feed(chunk?: Buffer): Statement[] {
    const bytes = Buffer.concat([this.#rest, chunk ?? Buffer.from('\n')]);
    const end = chunk ? bytes.length - LOOKAHEAD : bytes.length;
    for (const run of [this.#text, this.#code]) run.reserve(bytes.length);
    let at = 0;
    while (at < end) {
      if (this.#inside === 0) at = this.#inCode(bytes, at);
      else if (this.#inside === HASH || this.#inside === STAR) at = this.#inComment(bytes, at);
      else at = this.#inQuotes(bytes, at, end);
    }
    this.#rest = bytes.subarray(at);
    if ((this.#bytesRead += at) > MAX_STATEMENT_BYTES) this.#end('too-long');
    if (!chunk && (this.#text.length > 0 || this.#inside !== 0)) this.#end('open');
    return this.#found.splice(0);
  }

  #end(flaw?: Statement['flaw']): Statement {
    const statement = { line: this.#firstLine, text: this.#text.take(), code: this.#code.take().trim(), flaw };
    if (flaw ?? statement.code !== '') this.#found.push(statement);
    this.#depth = 0;
    if (statement.code !== '') this.#bytesRead = 0;
    return statement;
  }

  #inQuotes(bytes: Buffer, from: number, end: number): number {
    const [quote, text] = [this.#inside, this.#text];
    let at = from;
    while (at < end) {
      const byte = bytes[at++] as number;
      text.add(byte);
      if (quote === BACKTICK || byte === quote) this.#code.add(byte);
      if (byte === quote) {
        this.#inside = 0;
        break;
      }
      if (byte === NEWLINE) this.#line++;
      else if (byte === BACKSLASH && quote !== BACKTICK) text.add(bytes[at++] as number);
    }
    return at;
  }

  #inComment(bytes: Buffer, at: number): number {
    const isBlockEnd = this.#inside === STAR && bytes[at] === STAR && bytes[at + 1] === SLASH;
    if (bytes[at] === NEWLINE) this.#line++;
    if (isBlockEnd || (this.#inside === HASH && bytes[at] === NEWLINE)) this.#inside = 0;
    return at + (isBlockEnd ? 2 : 1);
  }

  #inCode(bytes: Buffer, at: number): number {
    const [byte, next] = [bytes[at] as number, bytes[at + 1]];
    if (this.#text.length === 0) {
      if (byte === NEWLINE) this.#line++;
      if (byte <= SPACE) return at + 1;
      this.#firstLine = this.#line;
      const [command, delimiter] = /^DELIMITER[ \t]+(\S{1,16})/i.exec(peek(bytes, at)) ?? [];
      if (command && delimiter) {
        this.#delimiter = Buffer.from(delimiter, 'latin1');
        return at + command.length;
      }
    }
    if (byte === this.#delimiter[0] && this.#delimiter.equals(bytes.subarray(at, at + this.#delimiter.length))) {
      this.#end();
      return at + this.#delimiter.length;
    }
    // At the start of a statement the client takes "--" for a comment even without a space after it.
    const isDashes = byte === DASH && next === DASH && (this.#text.length === 0 || (bytes[at + 2] ?? 0) <= SPACE);
    if (byte === HASH || isDashes) return this.#comment(HASH, at + 1);
    if (byte === SLASH && next === STAR) {
      // MariaDB's first line is a command for its client, under a version that no server has.
      const [opening] = /^\/\*M?!(?!999999)\d{0,6}/.exec(peek(bytes, at)) ?? [];
      return opening ? this.#mark(opening, true, at) : this.#comment(STAR, at + 2);
    }
    if (byte === STAR && next === SLASH && this.#isConditional) return this.#mark('*/', false, at);
    if (byte === COMMA && this.#depth === 0 && this.#text.length > BATCH_BYTES && this.#endBatch(peek(bytes, at)))
      return at + 1;
    // All-in-One WP Migration writes an empty blob as a bare 0x, which no server takes.
    if (byte === ZERO && next === LETTER_X && this.#depth === 1 && /^0x[,)]/.test(peek(bytes, at))) {
      const isValue = [OPENING, COMMA, SPACE].includes(this.#text.bytes[this.#text.length - 1] ?? 0);
      for (const run of [this.#text, this.#code]) run.write(isValue ? "''" : '0x');
      return at + 2;
    }

    this.#text.add(byte);
    this.#code.add(byte);
    if (byte === NEWLINE) this.#line++;
    else if (byte === OPENING) this.#depth++;
    else if (byte === CLOSING) this.#depth--;
    else if (byte === QUOTE || byte === DOUBLE_QUOTE || byte === BACKTICK) this.#inside = byte;
    else if (byte === BACKSLASH && next !== 'N'.charCodeAt(0)) {
      this.#firstLine = this.#line;
      this.#end('command');
    }
    return at + 1;
  }

  #comment(kind: number, after: number): number {
    this.#inside = kind;
    if (this.#text.length > 0) for (const run of [this.#text, this.#code]) run.add(SPACE);
    return after;
  }

  #mark(text: string, isConditional: boolean, at: number): number {
    this.#isConditional = isConditional;
    this.#text.write(text);
    this.#code.add(SPACE);
    return at + text.length;
  }

  #endBatch(ahead: string): boolean {
    const [head] = INSERT_HEAD.exec(this.#text.bytes.toString('latin1', 0, 20_000)) ?? [];
    if (head === undefined || !/^,\s*\(/.test(ahead)) return false;
    this.#end();
    for (const run of [this.#text, this.#code]) run.write(head);
    this.#firstLine = this.#line;
    return true;
  }
}

const peek = (bytes: Buffer, at: number): string => bytes.toString('latin1', at, at + LOOKAHEAD);

export async function* statementsIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<Statement> {
  const splitter = new Splitter();
  for await (const chunk of chunks) yield* splitter.feed(chunk);
  yield* splitter.feed();
}
