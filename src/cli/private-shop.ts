import type { Demo } from '../demo/demo.js';
import { parseDay } from '../wordpress/calendar.js';
import { note, UsageError, type Flags } from './output.js';

const BAR_WIDTH = 30;
const INTERRUPTED = 130;

/** The generated shop, or with --dump a copy of that backup. */
export async function withPrivateShop(
  { dump: path, port, asOf, database, tablePrefix }: Flags & { readonly port?: number },
  stopped: Promise<void>,
  work: (shop: Demo) => Promise<number>,
): Promise<number> {
  if (path === undefined) return (await import('../demo/demo.js')).withDemo(port, work);
  try {
    if (asOf !== undefined) parseDay(asOf, '--as-of');
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  const interruption = new AbortController();
  const { signal } = interruption;
  void stopped.then(() => interruption.abort());
  const bar = createBar();
  function onLoaded(notices: readonly string[]): void {
    bar.end();
    for (const notice of notices) note(notice);
  }
  const { withDump } = await import('../dump/dump.js');
  return withDump({ path, port, asOf, database, tablePrefix, signal, onProgress: bar.show, onLoaded }, work).catch(
    (error: unknown) => {
      bar.end();
      if (!signal.aborted) throw error;
      note('Interrupted. The copy was deleted.');
      return INTERRUPTED;
    },
  );
}

/** On a terminal one line is redrawn. Elsewhere there is a line for each quarter. */
function createBar(): { show(this: void, share: number): void; end(): void } {
  const { isTTY } = process.stderr;
  const step = isTTY ? 1 : 25;
  let shown: number | undefined;
  return {
    show(share) {
      const percent = Math.floor(Math.round(share * 100) / step) * step;
      if (percent <= (shown ?? -1)) return;
      shown = percent;
      const line = `Loading [${'#'.repeat(Math.round((percent / 100) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-')}] ${percent}%`;
      process.stderr.write(isTTY ? `\r${line}` : `${line}\n`);
    },
    end() {
      if (isTTY && shown !== undefined && shown < Infinity) process.stderr.write('\n');
      shown = Infinity;
    },
  };
}
