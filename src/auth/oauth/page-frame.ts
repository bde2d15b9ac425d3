// A sign-in page's title and body go in, and the whole page is sent, with its style, script and headers.
import { hash } from 'node:crypto';
import { escapeUTF8 as text } from 'entities';
import type { Response } from 'express';

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
  main { max-width: 34rem; margin: 8vh auto; padding: 0 1rem; overflow-wrap: anywhere; }
  h1 { font-size: 1.4rem; }
  button, input { font: inherit; padding: 0.5rem 1rem; margin: 0.25rem 0.5rem 0.25rem 0; box-sizing: border-box; }
  input { display: block; width: 100%; }
  details { margin-top: 2rem; }
  [role='alert'], [role='note'] { border-left: 4px solid #c33; padding-left: 1rem; }
  [role='note'] { border-color: #c90; }`;

/**
 * A double click sends a form once. The page stays where an app's own scheme opens, so the forms come back to life.
 * The login outlives a wrong paste in the tab alone, since it may be a password that was typed in the wrong field.
 */
const SCRIPT = `
  const login = document.querySelector('[name=login]');
  let sentAt = -Infinity;
  addEventListener('pageshow', () => (sentAt = -Infinity));
  addEventListener('submit', (event) => {
    if (event.timeStamp - sentAt < 10000 && event.submitter?.value !== 'deny') return event.preventDefault();
    sentAt = event.timeStamp;
    if (login) sessionStorage.login = login.value;
  });
  if (login?.closest('[open]')) login.value = sessionStorage.login ?? '';`;

const allowed = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`;
const POLICY = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}; frame-ancestors 'none'; base-uri 'none'`;

export function sendPage(response: Response, status: number, title: string, body: string): void {
  // Under no-referrer, a browser would post this page's forms with "Origin: null".
  response.status(status).set({
    'Content-Security-Policy': POLICY,
    'Referrer-Policy': 'same-origin',
    'Cache-Control': 'no-store',
    'X-Frame-Options': 'DENY',
  });
  response.type('html').send(`<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${text(title)}</title><style>${STYLE}</style>
<main><h1>${text(title)}</h1>${body}</main><script>${SCRIPT}</script>
</html>`);
}
