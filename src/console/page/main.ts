import { byId, part } from '../../view/page/dom.js';
import type { Counts, Status } from '../api.js';
import { startCallForm } from './call-form.js';
import { showChart } from './chart.js';
import { createClient, NO_ANSWER, RequestFailed, type Client } from './client.js';
import { startLog } from './log.js';
import { showOutage, showStatus } from './status.js';

const REFRESH_MS = 1000;

/** By the address's fragment, which is all that outlives the reload. */
const SIGNED_OUT = new Map([
  ['#401', 'You were signed out: WordPress no longer accepts that Application Password. It may have been revoked.'],
  ['#403', 'You were signed out: that account may no longer use the console.'],
]);

function say(message: string): void {
  if (part('notice').textContent !== message) part('notice').textContent = message;
}

async function run(client: Client): Promise<void> {
  const log = startLog(client);
  const refreshActivity = (): Promise<unknown> =>
    Promise.all([log.refresh(), client<Counts>('counts').then(showChart)]);
  const setTools = startCallForm(client, () => void refreshActivity().catch(() => {}));
  let shown = '';
  for (;;) {
    try {
      const status = await client<Status>('status');
      if (JSON.stringify(status) !== shown) {
        shown = JSON.stringify(status);
        showStatus(status);
        setTools(status.abilities.flatMap(({ available, tool }) => (available && tool ? tool : [])));
        log.offerAbilities(status.abilities.flatMap(({ slug }) => slug ?? []));
      }
      // The log may be what is out of reach, and the outage says that better.
      await refreshActivity().catch((error: unknown) => status.outage ?? Promise.reject(error));
      say(status.outage ?? '');
    } catch (error) {
      const status = error instanceof RequestFailed ? error.status : undefined;
      if (SIGNED_OUT.has(`#${status}`)) {
        // A reload forgets the password and all that it showed.
        history.replaceState(null, '', `#${status}`);
        return location.reload();
      }
      if (status === NO_ANSWER || status === 503) {
        shown = '';
        showOutage(status === NO_ANSWER ? 'Server' : 'Database');
      }
      say(`${(error as Error).message} What is shown, the log too, may be out of date. This page keeps trying.`);
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}

async function signIn(form: HTMLFormElement): Promise<void> {
  const client = createClient(byId('login', HTMLInputElement).value.trim(), byId('password', HTMLInputElement).value);
  await client<Status>('status');
  say('');
  form.reset();
  form.hidden = true;
  for (const id of ['panels', 'account']) part(id).hidden = false;
  part('panels').focus({ preventScroll: true });
  await run(client);
}

const form = byId('sign-in', HTMLFormElement);
let session: Promise<void> | undefined;
form.addEventListener('submit', (event) => {
  event.preventDefault();
  session ??= signIn(form).catch((error: Error) => {
    session = undefined;
    say(error.message);
  });
});
part('sign-out').addEventListener('click', () => location.reload());
say(SIGNED_OUT.get(location.hash) ?? '');
history.replaceState(null, '', location.pathname);
