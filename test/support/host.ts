import { build } from 'esbuild';
import type { Browser, Locator, Page } from 'playwright-core';

export const WITH_VIEWER = {
  capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } },
};

let script: Promise<string> | undefined;

/** A chat with the viewer's `html` in a sandboxed frame. `trouble` gathers errors and requests. */
export async function openHost(browser: Browser, html: string, { width = 760, context = {}, canSave = true } = {}) {
  script ??= build({ entryPoints: ['test/support/host-page.ts'], bundle: true, write: false }).then(
    ({ outputFiles }) => outputFiles[0]!.text,
  );
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const trouble: string[] = [];
  page.on('pageerror', ({ message }) => trouble.push(message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('request', (request) => trouble.push(request.url()));
  await page.addScriptTag({ content: await script });
  await page.evaluate((given) => (window as any).frame(...given), [html, context, canSave ? { downloadFile: {} } : {}]);
  const frame = page.frames()[1]!;

  const tell = (method: string, params: object) =>
    page.evaluate(([name, given]) => (window as any).bridge[name as string](given), [method, params]);
  async function show(result: object) {
    await frame.evaluate(() => document.querySelector('main')!.replaceChildren());
    await tell('sendToolResult', result);
    await frame.waitForSelector('main > *');
  }
  const saved = (): Promise<any[]> => page.evaluate('saved');
  return { page, frame, viewer: frame.locator('main'), trouble, tell, show, saved };
}

export type Host = Awaited<ReturnType<typeof openHost>>;

/** The first table of rows, each as an object by the headings. */
export const rowsIn = (viewer: Locator): Promise<Record<string, string>[]> =>
  viewer.evaluate((root) => {
    const [head = [], ...lines] = [...(root.querySelector<HTMLTableElement>('.rows table')?.rows ?? [])].map((row) =>
      [...row.cells].map((cell) => cell.textContent!),
    );
    return lines.map((cells) => Object.fromEntries(head.map((name, index) => [name, cells[index]!])));
  });

/** With FLAVOR_SCREENSHOTS, into that folder. */
export async function photograph(page: Page, name: string) {
  if (!process.env.FLAVOR_SCREENSHOTS) return;
  await page.waitForTimeout(250);
  const { height } = (await page.locator('body').boundingBox())!;
  const size = page.viewportSize()!;
  // A frame of another origin is not painted outside the viewport.
  await page.setViewportSize({ ...size, height: Math.ceil(height) });
  await page.waitForTimeout(150);
  await page.screenshot({ path: `${process.env.FLAVOR_SCREENSHOTS}/${name}.png` });
  await page.setViewportSize(size);
}
