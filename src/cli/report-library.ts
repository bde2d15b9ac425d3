import type { Library } from '../catalog/library.js';
import type { Declared } from '../manifest/relations/declare.js';
import type { AuditLog } from '../state/audit-log.js';
import { note } from './output.js';
import { refreshTypes } from './refresh-types.js';

/** Lets a burst of saves pass before types are made. */
const TYPES_DELAY_MS = 200;

export function reportChanges({ events }: Library, log: AuditLog): void {
  let isStarting = true;
  events.on('change', (changes) => {
    for (const change of changes) {
      const { event, relation, prompt, slug = relation ?? prompt, file, reason } = change;
      log.note({ level: reason ? 'warn' : 'info', channel: 'core.mcp.register', ...change });
      if (event === 'replaced') note(reason ?? '');
      else if (reason) note(`${slug ?? file} did not load:\n${reason.replaceAll(/^/gm, '  ')}`);
      else if (!isStarting) note(`${slug} ${event}`);
    }
    isStarting = false;
  });
}

function declaredIn(library: Library): Pick<Declared, 'model' | 'accepted'> {
  const { model, declarations } = library.snapshot();
  return { model, accepted: declarations };
}

export function keepTypesFresh(library: Library): void {
  const timer = setTimeout(
    () => void refreshTypes(library.userFolders, library.documents(), declaredIn(library)),
    TYPES_DELAY_MS,
  ).unref();
  library.events.on('change', () => timer.refresh());
}
