// The live pages while a real cluster changes. RUN runs a command there; SERVER is the server's process.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { downloadBy, launch, open, press, rowsOf, tilesOf, tunnel, until, visit } from './browser.js';

const { RUN = '', SERVER = '', TOKEN } = process.env;
const browser = await launch();
const { page } = await open(browser, `http://127.0.0.1:${await tunnel()}/#token=${TOKEN}`);
const main = page.locator('main');
after(() => browser.close());

/** @param {string[]} words */
const run = (...words) => execFileSync(RUN, words, { encoding: 'utf8' }).trim();
/** @param {RegExp} text */
const badgeSays = (text) => page.locator('.age', { hasText: text }).waitFor();

test('a selected command stays selected while the queue changes around it', async () => {
  run('-u', 'carol', 'sbatch', '--hold', '--chdir=/tmp', '--wrap', 'true');
  const command = main.locator('code', { hasText: 'scontrol release' });
  await command.selectText();
  const selected = await page.evaluate(() => String(getSelection()));
  run('-u', 'carol', 'sbatch', '-J', 'newcomer', '--begin=now+1hour', '--chdir=/tmp', '--wrap', 'true');
  await main.getByText('newcomer').waitFor();
  assert.match(selected, /^scontrol release \d+$/);
  assert.equal(await page.evaluate(() => String(getSelection())), selected);
});

test('the map stays for a user who only waits, and shows only the chosen type of a mixed node', async () => {
  await visit(page, '?user=bob');
  assert.equal(await page.locator('.map .slot').count(), 24);
  await visit(page, '?gpu-type=a100');
  assert.equal(
    await page
      .getByRole('link', { name: /^gpu03/ })
      .locator('.slot')
      .count(),
    2,
  );
  assert.equal(String(await page.locator('.map .slot.usable').count()), (await tilesOf(page))['Usable now']);
});

test('a download from Status has the figures on the page, although a job has ended since', async () => {
  await visit(page, 'status');
  // A hidden tab does not refresh, so the page stays at its moment while others see the next.
  await page.evaluate(() => Object.defineProperty(document, 'hidden', { value: true, configurable: true }));
  const table = main.locator('[data-table="users"]');
  await press(table.getByRole('button', { name: 'User', exact: true }));
  const shown = (await rowsOf(main, 'users')).map((row) => row.User);
  run('scancel', '--user=carol');
  await until(async () => run('squeue', '--noheader', '--user=carol'), '');
  const saved = await downloadBy(table.getByRole('button', { name: 'Download CSV' }));
  assert.ok(shown.includes('carol'));
  assert.deepEqual(
    saved
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(',')[0]),
    shown,
  );
  await page.evaluate(() => Reflect.deleteProperty(document, 'hidden'));
  await until(async () => (await rowsOf(main, 'users')).some((row) => row.User === 'carol'), false);
});

test('Status is marked as old while the controller or the server stalls, and then recovers', async () => {
  for (const pid of [run('cat', String(process.env.CONTROLLER_PID_FILE)), SERVER]) {
    run('kill', '-STOP', pid);
    try {
      await badgeSays(/^Old/);
      assert.match(String(await page.locator('.trouble').textContent()), /slow to answer|does not answer/);
    } finally {
      run('kill', '-CONT', pid);
    }
    await badgeSays(/^Updated/);
  }
});
