import { csvOf } from '../csv.js';
import {
  currencyOf,
  figuresIn,
  headingOf,
  labelOf,
  sortedBy,
  textOf,
  type Cell,
  type Row,
  type Table,
} from '../table.js';
import { element } from './dom.js';

/** False if the file cannot be saved from here. */
export type Save = (fileName: string, csv: string) => Promise<boolean>;

const LONG_TEXT = 40;
/** On a phone, longer text wraps to make room for the leading amount. */
const SHORT_TEXT = 12;
const TIME = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d([+-]\d\d:\d\d|Z)$/;

/** A figure is shown as it came, never rounded. A time stays in the site's zone, and loses only its seconds. */
export function shown(cell: Cell | undefined): string {
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  return textOf(cell).replace(TIME, '$1 $2') || '–';
}

/** A phone shows no scroll bar, so a line above says on which side there is more. */
export function scroller(name: string, content: HTMLElement): HTMLElement {
  const frame = element('div', { className: 'scroller', tabIndex: 0, role: 'group', ariaLabel: name }, content);
  const hint = element('p', { className: 'more faint' });
  function showHint(): void {
    const hidden = frame.scrollWidth - frame.clientWidth;
    const [left, right] = [frame.scrollLeft > 1, hidden - frame.scrollLeft > 1];
    hint.textContent = left || right ? `${left ? '← ' : ''}Scroll for more columns${right ? ' →' : ''}` : '';
  }
  frame.addEventListener('scroll', showHint);
  const sizes = new ResizeObserver(() => (frame.isConnected ? requestAnimationFrame(showHint) : sizes.disconnect()));
  sizes.observe(frame);
  return element('div', {}, hint, frame);
}

/** What a table needs to know of its result. */
export interface TableSetting {
  /** The words of its file's name. */
  readonly title: string;
  readonly save: Save;
  readonly headings?: Readonly<Record<string, string>>;
  /** The figures that the view draws. */
  readonly y?: readonly string[];
}

/** Two results of one tool can differ in any argument, so the name ends in the reader's own time. */
function fileNameOf(title: string, { name }: Table): string {
  const now = new Date();
  const stamp = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  const words = `${title} ${name === 'rows' || title.toLowerCase().includes(name) ? '' : name}`.toLowerCase();
  return `${words
    .trim()
    .slice(0, 120)
    .replaceAll(/[^\p{L}\d]+/gu, '-')}-saved-${stamp.replaceAll(/[-:]/g, '').replace('T', '-')}.csv`;
}

/** The figure that a narrow screen keeps in sight: the one that is drawn, or else the first amount. */
const leadOf = ({ rows }: Table, figures: readonly string[], y: readonly string[] = []): string | undefined =>
  y.find((key) => figures.includes(key)) ?? figures.find((key) => rows.some((row) => typeof row.get(key) === 'string'));

function saveButton(table: () => Table, { title, save }: TableSetting, fallback: HTMLElement): HTMLElement {
  async function onclick(): Promise<void> {
    const csv = csvOf(table());
    // Excel reads a file as UTF-8 only after a byte order mark.
    if (await save(fileNameOf(title, table()), `\uFEFF${csv}\n`)) return;
    const text = element('textarea', { readOnly: true, rows: 6, value: csv });
    fallback.replaceChildren(element('label', {}, 'This app does not save files. Copy the CSV from here.', text));
    text.focus();
    text.select();
  }
  return element('button', { type: 'button', onclick }, 'Save CSV');
}

export function drawTable(table: Table, setting: TableSetting): HTMLElement {
  const name = labelOf(table.name);
  if (table.rows.length === 0) return element('p', { className: 'empty' }, 'No rows.');
  const figures = figuresIn(table);
  const lead = leadOf(table, figures, setting.y);
  const hasCurrencies = new Set(table.rows.map(currencyOf)).size > 1;
  const classOf = (column: string, { length }: string = ''): string => {
    if (figures.includes(column)) return column === lead ? 'figure lead' : 'figure';
    const isBeforeLead = table.columns.indexOf(column) < table.columns.indexOf(lead ?? '');
    return length > LONG_TEXT ? 'long' : length > SHORT_TEXT && isBeforeLead ? 'wraps' : '';
  };
  const cellOf = (row: Row, column: string): HTMLElement => {
    const text = shown(row.get(column));
    const cell = element('td', { className: classOf(column, text) }, text);
    if (column === lead && hasCurrencies && typeof row.get(column) === 'string')
      cell.dataset.currency = currencyOf(row);
    return cell;
  };
  const lines = new Map(
    table.rows.map((row) => [row, element('tr', {}, ...table.columns.map((key) => cellOf(row, key)))]),
  );
  const body = element('tbody', {}, ...lines.values());
  let { rows } = table;

  function sort(column: string, head: HTMLElement): void {
    const isAscending = head.ariaSort ? head.ariaSort === 'descending' : !figures.includes(column);
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = isAscending ? 'ascending' : 'descending';
    rows = sortedBy(table, column, isAscending ? 1 : -1);
    body.replaceChildren(...rows.flatMap((row) => lines.get(row) ?? []));
  }
  const heads = table.columns.map((column) => {
    const head = element('th', { scope: 'col', className: classOf(column) });
    head.append(
      element('button', { type: 'button', onclick: () => sort(column, head) }, headingOf(column, setting.headings)),
    );
    return head;
  });

  const fallback = element('div');
  return element(
    'section',
    { className: 'rows' },
    element(
      'div',
      { className: 'toolbar' },
      element('h4', {}, name, element('span', { className: 'faint' }, ` ${rows.length}`)),
      saveButton(() => ({ ...table, rows }), setting, fallback),
    ),
    fallback,
    scroller(name, element('table', {}, element('thead', {}, element('tr', {}, ...heads)), body)),
  );
}
