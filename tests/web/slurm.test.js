// The Now page on the real test cluster, whose server is at the Unix socket SOCKET.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch, open, press, rowsOf, tilesOf, tunnel } from './browser.js';

test('it shows what the sample jobs hold', async (context) => {
  const browser = await launch();
  context.after(() => browser.close());
  const { page, faults } = await open(
    browser,
    `http://127.0.0.1:${await tunnel()}/#token=${process.env.TOKEN}`,
  );
  const main = page.locator('main');

  const tiles = await tilesOf(page);
  assert.deepEqual([tiles['GPUs held'], tiles['Out of service']], ['14', '8']);
  const holders = (await rowsOf(main, 'holders')).map((row) => `${row.User} ${row.GPUs}`);
  assert.deepEqual(holders, ['alice 6', 'bob 4', 'carol 3', 'dave.longusername 1']);
  assert.equal(await page.locator('.map .slot').count(), 24);
  assert.equal(await page.locator('.map .slot.held').count(), 14);
  assert.match(String(await page.getByRole('link', { name: /^gpu05/ }).getAttribute('title')), /ECC errors/);
  assert.ok((await rowsOf(main, 'reasons')).some((row) => row.Cause === 'dependency'));

  await press(page.getByRole('button', { name: 'Jobs of alice' }));
  const tasks = (await rowsOf(main, 'jobs')).filter((row) => row.State === 'running' && row.GPUs !== '0');
  assert.deepEqual(
    tasks.map((row) => `${row.Name} ${row.GPUs}`),
    ['train 4', 'sweep 1', 'sweep 1'],
  );
  assert.deepEqual(faults, []);
});
