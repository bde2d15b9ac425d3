import { isObject } from '../../diagnostics/json.js';
import { byId, element, part } from '../../view/page/dom.js';
import type { Save } from '../../view/page/tables.js';
import { drawFailure, drawResult } from '../../view/page/viewer.js';
import type { CallAnswer } from '../api.js';

const DOWNLOAD_MS = 60_000;

const save: Save = async (fileName, csv) => {
  const href = URL.createObjectURL(new Blob([csv], { type: 'text/csv' }));
  element('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  return true;
};

export function clearAnswer(progress = ''): void {
  part('progress').textContent = progress;
  part('answer').replaceChildren();
  part('json').textContent = '';
  byId('raw', HTMLDetailsElement).hidden = true;
}

export function showAnswer({ isError, body, drawing, explanation }: CallAnswer): void {
  part('progress').textContent = isError ? '' : 'Answered.';
  part('answer').replaceChildren(
    ...(drawing && isObject(body) ? drawResult(body, drawing, save) : [drawFailure(body)]),
    ...(explanation ? [element('pre', { className: 'explanation' }, explanation)] : []),
  );
  part('json').textContent = JSON.stringify(body, null, 2);
  part('raw').hidden = false;
  // Enter may have been pressed at the top of a long form.
  part('answer').scrollIntoView({ block: 'nearest' });
}
