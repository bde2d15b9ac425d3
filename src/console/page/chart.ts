import { element, part } from '../../view/page/dom.js';
import type { Counts } from '../api.js';

const OUTCOMES = ['success', 'invalid_input', 'rate_limited', 'denied', 'error'];

/** One stacked bar for each minute. The legend holds the same counts as text. */
export function showChart({ minutes }: Counts): void {
  const callsIn = (minute: Counts['minutes'][number]): number =>
    OUTCOMES.reduce((sum, outcome) => sum + (minute[outcome] ?? 0), 0);
  const busiest = Math.max(1, ...minutes.map(callsIn));

  const bar = (minute: Counts['minutes'][number]): HTMLElement =>
    element(
      'div',
      { title: `${callsIn(minute)} calls` },
      ...OUTCOMES.map((outcome) => {
        const segment = element('span', { className: outcome });
        segment.style.height = `${((minute[outcome] ?? 0) / busiest) * 100}%`;
        return segment;
      }),
    );
  part('chart').replaceChildren(...minutes.map(bar));
  part('legend').replaceChildren(
    ...[...OUTCOMES, 'unmasked'].map((kind) => {
      const total = minutes.reduce((sum, minute) => sum + (minute[kind] ?? 0), 0);
      return element('li', {}, element('span', { className: `badge ${kind}` }, String(total)), kind);
    }),
  );
}
