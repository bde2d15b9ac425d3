import type { Browser } from 'playwright-core';
import { expect } from 'vitest';
import type { Account } from './client.js';

/** Opens the console and fills in the form by keyboard. `trouble` gathers errors and requests that leave the server. */
export async function openConsole(browser: Browser, origin: string, { login, password }: Account, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const trouble: string[] = [];
  page.on('pageerror', ({ message }) => trouble.push(message));
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/.test(message.text()) && trouble.push(message.text()),
  );
  page.on('request', (request) => new URL(request.url()).origin === origin || trouble.push(request.url()));
  await page.goto(`${origin}/console`);
  await page.getByLabel('WordPress login').focus();
  await page.keyboard.type(login);
  await page.keyboard.press('Tab');
  await page.keyboard.type(password);
  const text = (selector: string) => expect.poll(() => page.locator(selector).innerText());

  /** It does not wait for the answer. */
  async function send(tool: string, input: object = {}) {
    await page.locator('#tool').selectOption(tool);
    await page.evaluate((values: any) => {
      for (const field of document.querySelectorAll<HTMLInputElement>('#fields [name]'))
        field.value = String(values[field.name] ?? '');
    }, input);
    await page.getByRole('button', { name: 'Call', exact: true }).press('Enter');
  }
  /** Gives the JSON that lies under the drawing. */
  async function call(tool: string, input: object = {}) {
    await send(tool, input);
    await page.waitForSelector('#raw');
    return JSON.parse((await page.locator('#json').textContent())!);
  }
  return { page, trouble, text, send, call };
}

export async function signInToConsole(...given: Parameters<typeof openConsole>) {
  const opened = await openConsole(...given);
  await opened.page.keyboard.press('Enter');
  return opened;
}
