// Typing, clicking and going back, at a person's pace, while the page redraws.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, afterEach, test } from 'node:test';
import { downloadBy, launch, open, press, rowsOf, settled, until, visit } from './browser.js';

const { URL: base, TOKEN } = process.env;
const browser = await launch();
const { page, faults } = await open(browser, `${base}/job#token=${TOKEN}`);
const main = page.locator('main');
after(() => browser.close());
afterEach(() => assert.deepEqual(faults.splice(0), []));

const options = () => Object.fromEntries(new URL(page.url()).searchParams);
/** @param {string} name */
const box = (name) =>
  page.getByRole('textbox', { name, exact: true }).or(page.getByRole('combobox', { name, exact: true }));
/** @param {string} name */
const panel = (name) => page.getByRole('region', { name, exact: true });

/**
 * @param {import('playwright-core').Locator} field
 * @param {string} text
 */
async function retype(field, text) {
  await field.click({ clickCount: 3 });
  await page.keyboard.type(text);
}

test('what is typed after Tab replaces the next field, however long the redraw takes', async () => {
  await visit(page, 'waste?rule=low-gpu-utilization');
  const fields = panel('Rules').getByRole('textbox');
  await retype(fields.nth(0), '40');
  await page.keyboard.press('Tab');
  await settled(page);
  await page.keyboard.type('50');
  await page.keyboard.press('Enter');
  await settled(page);
  assert.deepEqual([await fields.nth(0).inputValue(), await fields.nth(1).inputValue()], ['40', '50']);
  assert.match(options().threshold, /^[\w.-]+=40,[\w.-]+=50$/);

  await visit(page, 'cpu?since=2020-01-01&until=2020-02-01');
  await retype(box('From'), '2020-01-05');
  await page.keyboard.press('Tab');
  await settled(page);
  await page.keyboard.type('2020-03-01');
  await page.keyboard.press('Enter');
  await settled(page);
  assert.deepEqual(options(), { since: '2020-01-05', until: '2020-03-01' });
});

test('a bad value is refused at its field, and a near miss is offered', async () => {
  for (const [text, remark] of [
    ['soon', /Type a date/],
    ['2020-02-31', /no such day/],
    ['2021-01-01', /earlier than Before/],
  ]) {
    await retype(box('From'), String(text));
    await page.keyboard.press('Enter');
    assert.match(String(await page.locator('.remark').first().textContent()), RegExp(remark));
    assert.equal(options().since, '2020-01-05');
  }
  await visit(page, 'cpu?account=visoin&days-back=1');
  await press(page.locator('.remark').getByRole('button', { name: 'vision' }));
  await until(() => box('Group').inputValue(), 'vision');
});

test('with From empty, every panel has the same window', async () => {
  await visit(page, 'cpu?until=2020-03-01');
  const spans = (await page.locator('.subtitle').allTextContents()).flatMap(
    (text) => text.match(/20\d\d-.* to .*\d/) ?? [],
  );
  assert.ok(spans.length >= 4);
  assert.deepEqual([...new Set(spans)], ['2020-01-31 00:00 to 2020-03-01 00:00']);
});

test('a click straight after typing a filter acts, with that filter', async () => {
  await visit(page, '');
  await retype(box('User'), 'heron');
  const csv = await downloadBy(panel('Who holds them').getByRole('button', { name: 'Download CSV' }));
  assert.deepEqual(
    csv
      .trim()
      .split('\n')
      .map((line) => line.split(',')[0]),
    ['user', 'heron'],
  );
  await visit(page, '');
  await retype(box('Partition'), 'gpu');
  await main.getByRole('link', { name: 'heron' }).first().click({ delay: 300 });
  await until(async () => page.url(), `${base}/user?user=heron&partition=gpu`);

  await visit(page, 'group?account=vision&partition=gpu&days-back=1');
  await page.getByRole('navigation').getByRole('link', { name: 'GPU analytics' }).click();
  assert.deepEqual(options(), { account: 'vision', partition: 'gpu', 'days-back': '1' });
});

test('Back, and a shared link, return to the same rows and the same place', async () => {
  await visit(page, '');
  await press(panel('Queue').getByRole('button', { name: 'User', exact: true }));
  await press(panel('Queue').getByRole('button', { name: 'Next' }));
  const link = panel('Queue').getByRole('link').first();
  await link.scrollIntoViewIfNeeded();
  const [rows, address, top] = [
    await rowsOf(main, 'reasons'),
    page.url(),
    await page.evaluate(() => scrollY),
  ];
  await press(link);
  await page.goBack();
  await until(async () => JSON.stringify(await rowsOf(main, 'reasons')), JSON.stringify(rows));
  await until(() => page.evaluate(() => scrollY), top);

  const shared = await open(browser, `${address}#token=${TOKEN}`);
  assert.deepEqual(await rowsOf(shared.page.locator('main'), 'reasons'), rows);
  await until(() => shared.page.evaluate(() => scrollY > 500), true);
  await shared.page.context().close();
});

test('a chart is saved as a picture and as rows, named with its group and dates', async () => {
  await visit(page, 'cpu?account=vision&days-back=7');
  for (const [format, start] of [
    ['PNG', '\x89PNG'],
    ['CSV', '"Series"'],
  ]) {
    const saver = panel('Use by user')
      .getByRole('button', { name: `Save as ${format}` })
      .first();
    const [download] = await Promise.all([page.waitForEvent('download'), saver.click()]);
    assert.match(download.suggestedFilename(), /^muster-\w+-vision-[\d-]{10}_to_[\d-]{10}\.(png|csv)$/);
    assert.ok((await readFile(await download.path(), 'latin1')).startsWith(start));
  }
});

test('a damaged link leads to the form, which takes the whole address; a wrong one to a page', async () => {
  for (const damaged of [String(TOKEN).slice(0, -3), `${TOKEN}…`]) {
    const stranger = (await open(browser, `${base}/job#token=${damaged}`)).page;
    assert.match(String(await stranger.getByRole('alert').textContent()), /does not know that token/);
    await stranger.getByLabel('Token').fill(`${base}/#token=${TOKEN}`);
    await stranger.keyboard.press('Enter');
    await stranger.getByText('Signed in as').waitFor();
    await stranger.context().close();
  }
  assert.equal((await page.goto(`${base}/no/such`))?.status(), 404);
  faults.splice(0);
  await press(page.getByRole('link', { name: 'Go to the dashboard' }));
  assert.equal(await page.locator('h1').textContent(), 'Now');
});
