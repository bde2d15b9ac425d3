// The one viewer, which a chat and the console both use.
import type { JsonObject } from '../../diagnostics/json.js';
import type { Drawing } from '../../manifest/drawing.js';
import type { Card, CardGroup } from '../cards.js';
import { sheetOf, type Fact } from '../sheet.js';
import { describeFailure, shopsIn } from '../shops.js';
import { labelOf, numberOf } from '../table.js';
import { drawCharts } from './charts.js';
import { element } from './dom.js';
import { drawTable, shown, type Save } from './tables.js';

export const drawFailure = (failure: unknown): HTMLElement =>
  element('p', { className: 'failure', role: 'alert' }, describeFailure(failure));

/** It has no colour, since a rise is good in sales and bad in refunds. */
function changeOf({ value, previous, change }: Card): string {
  if (change === undefined) return `was ${shown(previous)}`;
  if (numberOf(value) === numberOf(previous)) return 'no change';
  return `${change > 0 ? '▲' : '▼'} ${Math.abs(change).toFixed(1)}% from ${shown(previous)}`;
}

function drawCards({ name, cards }: CardGroup): HTMLElement {
  const drawn = cards.map((card) =>
    element(
      'div',
      {},
      element('dt', {}, labelOf(card.name)),
      element('dd', {}, shown(card.value)),
      card.previous !== undefined && element('dd', { className: 'change' }, changeOf(card)),
    ),
  );
  return element(
    'section',
    {},
    name !== '' && element('h4', {}, name),
    element('dl', { className: 'cards' }, ...drawn),
  );
}

function drawFacts(className: string, facts: readonly Fact[], nameOf = labelOf): HTMLElement | undefined {
  const pairs = facts.map(([name, value]) =>
    element('div', {}, element('dt', {}, nameOf(name)), ' ', element('dd', {}, shown(value))),
  );
  return facts.length > 0 ? element('dl', { className }, ...pairs) : undefined;
}

function drawSheet(data: JsonObject, { title, view, headings }: Drawing, save: Save, shop?: string): HTMLElement {
  const { heading, period, notices, facts, cards, boxes, main, sums, others } = sheetOf(data, view);
  const name = [shop, title, heading].filter(Boolean).join(' · ');
  const groups = Object.values(headings ?? {}).map((group) => `by ${group}`);
  const setting = { save, title: [name, ...groups, period && `${period.from} to ${period.to}`].join(' ') };
  const drawnBoxes = boxes.map((box) =>
    element('section', {}, element('h4', {}, labelOf(box.name)), drawFacts('pairs', box.facts)),
  );
  const isEmpty = !main && [facts, cards, boxes, sums, others].every(({ length }) => length === 0);
  return element(
    'article',
    {},
    name !== '' && element('h3', {}, name),
    ...notices.map((notice) => element('p', { className: 'notice', role: 'note' }, notice)),
    drawFacts('facts', facts),
    ...cards.map(drawCards),
    main && drawCharts(main, { view, headings, period, isCut: data.has_more === true }),
    boxes.length > 0 && element('div', { className: 'boxes' }, ...drawnBoxes),
    main && drawTable(main, { ...setting, headings, y: view.y }),
    drawFacts('pairs sums', sums, String),
    ...others.map((table) => drawTable(table, setting)),
    isEmpty && element('p', { className: 'empty' }, 'The result is empty.'),
  );
}

export function drawResult(data: JsonObject, drawing: Drawing, save: Save): HTMLElement[] {
  const shops = shopsIn(data);
  if (!shops) return [drawSheet(data, drawing, save)];
  return shops.map(({ shop, result, error }) =>
    result
      ? drawSheet(result, drawing, save, shop)
      : element('article', {}, element('h3', {}, shop), drawFailure(error)),
  );
}
