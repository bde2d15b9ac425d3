import { byId, element, part } from '../../view/page/dom.js';
import type { LogFilter, LogPage, LogRow, Offsets } from '../api.js';
import { matcherOf } from '../log-filter.js';
import type { Client } from './client.js';

const ENOUGH_ROWS = 100;
/** Past this many, a log that nobody is reading starts again from its newest page. */
const MOST_ROWS = 1000;
const TYPING_MS = 200;

export interface Log {
  /** Fetches what is new. */
  refresh(this: void): Promise<void>;
  offerAbilities(slugs: readonly string[]): void;
}

function lineOf({ time, channel, what, user, slug, details, tone }: LogRow): HTMLElement {
  const badge = { plain: what === 'success' ? 'success' : 'denied', failed: 'error', unmask: 'unmasked' }[tone];
  return element(
    'li',
    { className: tone },
    element('time', {}, time),
    element('span', {}, element('strong', { className: `badge ${badge}` }, what)),
    element('b', {}, user),
    element('span', {}, slug),
    element('span', { className: 'muted' }, `${channel} ${details}`),
  );
}

function offer(list: HTMLElement, values: readonly string[]): void {
  const known = new Set(['', ...[...list.querySelectorAll('option')].map(({ value }) => value)]);
  for (const value of new Set(values)) if (!known.has(value)) list.append(element('option', { value }, value));
}

export function startLog(client: Client): Log {
  const form = byId('filters', HTMLFormElement);
  const [list, state, olderButton, newerButton] = [part('log'), part('log-state'), part('older'), part('newer')];
  /** Replaced whenever the list starts again, so that an answer to an earlier one is dropped. */
  let search: { readonly filter: LogFilter; newest?: Offsets; older?: Offsets; unseen: number; isBusy: boolean };
  const rowOfLine = new WeakMap<Element, LogRow>();
  const chosenFilter = (): LogFilter => Object.fromEntries(new FormData(form));

  function linesOf(rows: readonly LogRow[]): HTMLElement[] {
    offer(
      part('users'),
      rows.map(({ user }) => user),
    );
    offer(
      part('slug'),
      rows.map(({ slug }) => slug),
    );
    return rows.map((row) => {
      const line = lineOf(row);
      rowOfLine.set(line, row);
      return line;
    });
  }

  function showState(): void {
    const count = list.children.length;
    const none = Object.values(search.filter).some(Boolean) ? 'No matches in the whole log.' : 'The log is empty.';
    state.textContent = search.older
      ? `The newest ${count} entries.`
      : count === 0
        ? none
        : `${count} ${count === 1 ? 'entry' : 'entries'}. There are no older ones.`;
    olderButton.hidden = !search.older;
  }

  async function readOlder(): Promise<void> {
    const own = search;
    if (own.isBusy) return;
    own.isBusy = true;
    state.textContent = 'Searching…';
    try {
      const wanted = (own.newest ? list.children.length : 0) + ENOUGH_ROWS;
      do {
        const page = await client<LogPage>('search', { ...own.filter, before: own.older });
        if (own !== search) return;
        if (!own.newest) {
          list.replaceChildren();
          list.scrollTop = 0;
        }
        own.newest ??= page.newest;
        own.older = page.older;
        list.append(...linesOf(page.rows));
      } while (own.older && list.children.length < wanted);
      showState();
    } catch (error) {
      if (own !== search) return;
      state.textContent = (error as Error).message;
      olderButton.hidden = !own.older;
    } finally {
      own.isBusy = false;
    }
  }

  /** The rows stay until the first of the new ones come, so that the page does not jump. */
  function restart(): Promise<void> {
    search = { filter: chosenFilter(), unseen: 0, isBusy: false };
    olderButton.hidden = newerButton.hidden = true;
    return readOlder();
  }

  const isBeingRead = (): boolean =>
    list.children.length > 0 &&
    (list.scrollTop > 0 || part('log-body').matches(':hover, :focus-within') || hasSelection(list));

  async function refresh(): Promise<void> {
    const own = search;
    const after = own.newest;
    if (!after) return own.isBusy ? undefined : restart();
    const { rows, newest, older } = await client<LogPage>('search', { ...own.filter, after });
    if (own !== search || own.newest !== after) return;
    own.newest = newest;
    // With `older`, more has come than one page holds, and adding that page would leave a hole.
    const fits = own.unseen === 0 && !older && list.children.length < MOST_ROWS;
    own.unseen += older ? Infinity : rows.length;
    if (own.unseen === 0) return;
    if (isBeingRead()) {
      newerButton.textContent = Number.isFinite(own.unseen) ? `Show ${own.unseen} new` : 'Show new entries';
      newerButton.hidden = false;
    } else if (fits) {
      own.unseen = 0;
      list.prepend(...linesOf(rows));
      if (!own.isBusy) showState();
    } else void restart();
  }

  let typing: number | undefined;
  form.addEventListener('input', () => {
    search = { filter: chosenFilter(), unseen: 0, isBusy: true };
    const matches = matcherOf(search.filter);
    list.replaceChildren(...[...list.children].filter((line) => matches(rowOfLine.get(line) as LogRow)));
    state.textContent = 'Searching…';
    clearTimeout(typing);
    typing = window.setTimeout(() => void restart(), TYPING_MS);
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  olderButton.addEventListener('click', () => void readOlder());
  newerButton.addEventListener('click', () => {
    list.focus({ preventScroll: true });
    void restart();
  });
  void restart();
  return { refresh, offerAbilities: (slugs) => offer(part('slug'), slugs) };
}

function hasSelection(within: HTMLElement): boolean {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && within.contains(selection.anchorNode);
}
