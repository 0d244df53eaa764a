// A cluster whose names are HTML, and whose scheduler then fails.
import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { launch, open, press, rowsOf, tilesOf, visit } from './browser.js';

const { URL: base, TOKEN, HOSTILE_USER: user = '', HOSTILE_NAME: name = '', SQUEUE = '' } = process.env;
const browser = await launch();
const { page, faults } = await open(browser, `${base}/#token=${TOKEN}`);
const main = page.locator('main');
after(() => browser.close());

async function assertHarmless() {
  assert.equal(await page.locator('body script, body img:not(.brand img)').count(), 0);
  assert.deepEqual(faults, []);
}

test('names stay text in tables, links, titles, tooltips and the search box', async () => {
  await press(page.getByRole('button', { name: `Jobs of ${user}` }));
  assert.equal((await rowsOf(main, 'holders'))[0].User, user);
  assert.equal((await rowsOf(main, 'jobs'))[0].Name, name);
  await page.getByRole('link', { name: /^g2/ }).hover();
  assert.ok((await page.locator('.map-caption').textContent())?.includes(name));
  await assertHarmless();

  await press(page.getByRole('link', { name: user }).first());
  assert.equal(await page.locator('h1').textContent(), `User ${user}`);
  assert.equal((await tilesOf(page))['GPU hours'], '4');
  await assertHarmless();

  await press(page.getByRole('link', { name: 'CPU analytics' }));
  await page
    .locator('canvas')
    .first()
    .hover({ position: { x: 300, y: 25 } });
  assert.equal(await page.locator('.tip strong').textContent(), user);
  await page.getByRole('combobox', { name: /^Find/ }).fill('<');
  await page.getByRole('option').filter({ hasText: name }).first().waitFor();
  await assertHarmless();

  for (const path of ['status', 'job?id=1', 'job?id=8', `group?account=${encodeURIComponent(user)}`]) {
    await visit(page, path);
    assert.ok((await main.textContent())?.includes(user), path);
    await assertHarmless();
  }
});

test('the page refreshes by itself, and keeps its figures when the scheduler fails', async () => {
  await visit(page, '');
  await press(page.getByRole('button', { name: `Jobs of ${user}` }));
  await page.locator('.age', { hasText: /^Updated \d+\w.* ago$/ }).waitFor();
  writeFileSync(`${SQUEUE}.new`, '#!/bin/sh\necho "no controller" >&2; exit 1\n', { mode: 0o755 });
  renameSync(`${SQUEUE}.new`, SQUEUE);
  await page.getByRole('alert').filter({ hasText: 'no controller' }).waitFor();
  await page.locator('.age', { hasText: /^Old/ }).waitFor();
  assert.equal((await tilesOf(page))['GPUs held'], '1');
  assert.equal((await rowsOf(main, 'jobs'))[0].Name, name);
  await assertHarmless();
});
