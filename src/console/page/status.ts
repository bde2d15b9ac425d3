import { element, part } from '../../view/page/dom.js';
import type { Status } from '../api.js';

function showFacts(facts: Status['facts']): void {
  part('facts').replaceChildren(
    ...facts.map(({ name, value, isFine }) =>
      element('div', { className: isFine ? '' : 'bad' }, element('dt', {}, name), element('dd', {}, value)),
    ),
  );
}

/** Nothing else is known while either is away, so the other facts go too. */
export const showOutage = (name: 'Server' | 'Database'): void =>
  showFacts([{ name, value: 'Does not answer', isFine: false }]);

export function showStatus({ site, user, version, facts, abilities }: Status): void {
  part('site').textContent = `${site.name} · ${site.url} · ${site.timezone} · v${version}`;
  part('user').textContent = `${user.login} (${user.seesPii ? 'sees personal data' : 'masked'})`;
  showFacts(facts);
  part('abilities').replaceChildren(
    ...abilities.map(({ slug, file, available, reason, problem, warning, tool }) =>
      element(
        'li',
        {},
        element('span', { className: `badge ${available ? 'success' : 'denied'}` }, available ? 'on' : 'off'),
        element('code', {}, slug ?? file),
        element('span', { className: 'muted' }, reason ?? tool?.title),
        problem && element('pre', { className: 'bad' }, problem),
        warning && element('pre', { className: 'bad' }, warning),
      ),
    ),
  );
}
