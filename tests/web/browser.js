// What the browser tests share: one Chromium, and pages that keep a record of what went wrong.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 180_000);

/** The headless shell is the same engine without the browser's windows, and so much cheaper. */
export function launch() {
  const search = 'command -v chromium-headless-shell || command -v chromium';
  const executablePath = execFileSync('sh', ['-c', search], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: QUIET, timeout: PATIENCE_MS });
}

/**
 * `faults` gathers console errors, exceptions, dialogs, and requests that leave the origin.
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function open(browser, url, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 900 },
    timezoneId: 'UTC',
    reducedMotion: 'reduce', // the pulse of a loading panel would be drawn in software, frame by frame
    ...options,
  });
  /** @type {string[]} */
  const faults = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on('console', (message) => {
    if (message.type() === 'error') faults.push(`${message.text()} at ${message.location().url}`);
  });
  context.on('weberror', (error) => faults.push(String(error.error().stack)));
  context.on('dialog', (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`outside: ${request.url()}`);
  });
  const page = await context.newPage();
  await page.goto(url);
  await settled(page);
  return { page, faults };
}

/**
 * Waits until nothing is loading and every chart is drawn.
 * @param {import('playwright-core').Page} page
 */
export async function settled(page) {
  const pending = '.loading, [aria-busy], [data-chart]:not(:has(canvas))';
  await page.locator(`main:has(h1, form):not(:has(${pending}))`).waitFor({ state: 'attached' });
}

/**
 * Goes to a page as its links do, which spares loading ECharts again.
 * @param {import('playwright-core').Page} page
 * @param {string} path
 */
export async function visit(page, path) {
  await page.evaluate((address) => {
    history.pushState(null, '', address);
    dispatchEvent(new PopStateEvent('popstate'));
  }, `./${path}`);
  await settled(page);
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 */
export async function until(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while ((await read()) !== expected && Date.now() < deadline) await pause(200);
  assert.equal(await read(), expected);
}

/**
 * A table's rows, each as its cells' text by heading.
 * @param {import('playwright-core').Locator} within
 * @param {string} name
 * @returns {Promise<Record<string, string>[]>}
 */
export const rowsOf = (within, name) =>
  within
    .locator(`[data-table="${name}"] table`)
    .first()
    .evaluate((/** @type {HTMLTableElement} */ table) => {
      const [headings, ...rows] = [...table.rows].map((row) =>
        [...row.cells].map((cell) => cell.textContent ?? ''),
      );
      return rows
        .filter((cells) => cells.length === headings.length)
        .map((cells) => Object.fromEntries(cells.map((text, index) => [headings[index], text])));
    });

/**
 * The large figures, by their labels.
 * @param {import('playwright-core').Page} page
 * @returns {Promise<Record<string, string>>}
 */
export const tilesOf = (page) =>
  page
    .locator('.tile')
    .evaluateAll((tiles) =>
      Object.fromEntries(tiles.map((tile) => [tile.ariaLabel, tile.querySelector('strong')?.textContent])),
    );

/**
 * Clicks, and waits for what that loads.
 * @param {import('playwright-core').Locator} target
 */
export async function press(target) {
  await target.click();
  await settled(target.page());
}

/**
 * What a download holds.
 * @param {import('playwright-core').Locator} button
 */
export async function downloadBy(button) {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.click()]);
  return readFile(await download.path(), 'utf8');
}

/** Does what `ssh -L` would for the Unix socket SOCKET, and gives the port. */
export async function tunnel() {
  const relay = createServer((near) => pipeline(near, connect(String(process.env.SOCKET)), near, () => {}));
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  return /** @type {import('node:net').AddressInfo} */ (relay.address()).port;
}
