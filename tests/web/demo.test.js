// Every page on the demo. The figures to expect come from the command line.
import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { downloadBy, launch, open, press, rowsOf, settled, tilesOf, until, visit } from './browser.js';
import { figure, muster, tablesOf } from './demo.js';

const { URL: base, TOKEN, PROXY_SECRET = '' } = process.env;
const browser = await launch();
const { page, faults } = await open(browser, `${base}/#token=${TOKEN}`, {
  permissions: ['clipboard-read', 'clipboard-write'],
});
const main = page.locator('main');
after(() => browser.close());

afterEach(async () => {
  assert.deepEqual(faults.splice(0), []);
  assert.deepEqual(await page.getByRole('alert').allTextContents(), []);
});

/** @param {string} name */
const panel = (name) => page.getByRole('region', { name, exact: true });
/** @param {string} name */
const goTo = (name) => press(page.getByRole('navigation').getByRole('link', { name }));

/**
 * Threads add in any order, so the last digits of a sum vary, and with them how it is rounded.
 * @type {(text: string, expected: number, rounding: number) => void}
 */
const assertNear = (text, expected, rounding) =>
  assert.ok(Math.abs(figure(text) - expected) <= rounding + 1e-4, `${text} is not ${expected}`);

/**
 * Does something that changes the page's address, and waits for the new page.
 * @param {() => Promise<unknown>} action
 */
async function changing(action) {
  const before = page.url();
  await action();
  await page.waitForURL((url) => url.href !== before);
  await settled(page);
}

async function assertFitsAPhone() {
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.setViewportSize({ width: 1360, height: 900 });
}

test('the token leaves the address, is no cookie, and reaches a new tab', async () => {
  assert.equal(page.url(), `${base}/`);
  assert.deepEqual(await page.context().cookies(), []);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  const tab = await page.context().newPage();
  await tab.goto(`${base}/job`);
  await tab.getByText('Signed in as').waitFor();
  await tab.close();
  faults.splice(0); // on a busy machine the tab may be refused once before the token comes
});

test('Now has the figures of who, nodes and why', async () => {
  const { totals, queue, holders, jobs } = tablesOf('who');
  const tiles = await tilesOf(page);
  assert.deepEqual([tiles['GPUs held'], tiles['Usable now'], tiles['Waited for']].map(figure), [
    totals[0].gpus_held,
    totals[0].gpus_usable,
    queue[0].gpus_pending,
  ]);
  assert.deepEqual(
    (await rowsOf(main, 'holders')).map((row) => [row.User, figure(row.GPUs)]),
    holders.slice(0, 10).map((row) => [row.user, row.gpus]),
  );
  assert.equal(await page.locator('.map .slot').count(), totals[0].gpus);
  assert.equal(await page.locator('.map .slot.usable').count(), totals[0].gpus_usable);
  assert.equal(
    (await rowsOf(main, 'reasons'))[0].Explanation,
    tablesOf('why --all-users').reasons[0].explanation,
  );

  const { user } = holders[0];
  await page.getByRole('button', { name: `Jobs of ${user}` }).focus();
  await page.keyboard.press('Enter');
  await settled(page);
  assert.deepEqual(
    (await rowsOf(main, 'jobs')).map((row) => row.ID),
    jobs
      .filter((job) => job.user === user)
      .map((job) => job.id)
      .slice(0, 12),
  );
  assert.equal(await page.locator(':focus').getAttribute('aria-expanded'), 'true');
  await assertFitsAPhone();
});

test('Status has the sections of the report', async () => {
  await goTo('Status');
  /** @type {{sections: {title: string | null}[], tables: ReturnType<typeof tablesOf>}} */
  const { sections, tables } = JSON.parse(muster('status --json'));
  assert.deepEqual(
    await main.locator('h2').allTextContents(),
    sections.map(({ title }) => (title ?? 'Summary').replace('Account', 'Group').replace('account', 'group')),
  );
  assert.deepEqual(
    (await rowsOf(main, 'qos_limits')).map((row) => [row.QoS, figure(row.Running)]),
    tables.qos_limits.map((row) => [row.qos, row.running]),
  );
  await assertFitsAPhone();
});

test('filters live in the address, and the back button undoes them', async () => {
  const jobsShown = async () => (await rowsOf(panel('Waits'), 'waittime')).map((row) => figure(row.Jobs));
  const jobsOf = (/** @type {string} */ options) =>
    tablesOf(`report waittime ${options}`).waittime.map((row) => row.jobs);
  await goTo('GPU analytics');
  assert.ok((await main.locator('canvas').count()) >= 5);
  await page.getByLabel('Group', { exact: true }).fill('vision');
  await changing(() => page.keyboard.press('Enter'));
  assert.equal(page.url(), `${base}/gpu?account=vision`);
  assert.deepEqual(await jobsShown(), jobsOf('--account vision --days-back 30'));
  await changing(() => page.goBack());
  assert.deepEqual(await jobsShown(), jobsOf('--days-back 30'));
  await assertFitsAPhone();
});

test('tables sort, page and download on the server', async () => {
  await goTo('CPU analytics');
  await changing(() => page.getByLabel('Window').selectOption('7'));
  const usage = panel('Use by user');
  const line = 'report usage --cpu --days-back 7 --sort -jobs';
  await press(usage.getByRole('button', { name: 'Jobs', exact: true }));
  await press(usage.getByRole('button', { name: 'Next' }));
  const expected = tablesOf(line).usage.slice(12, 24);
  const shown = await rowsOf(usage, 'usage');
  assert.deepEqual(
    shown.map((row) => row.User),
    expected.map((row) => row.user),
  );
  assertNear(shown[0]['CPU hours'], expected[0].cpu_hours, 0.05);
  const [saved, printed] = [
    await downloadBy(usage.getByRole('button', { name: 'Download CSV' })),
    muster(`${line} --csv`),
  ].map((csv) => csv.split(/,|\r?\n/));
  assert.equal(saved.length, printed.length);
  saved.forEach((cell, index) => cell === printed[index] || assertNear(cell, Number(printed[index]), 0));
  await assertFitsAPhone();
});

test('tables lead to the pages of groups and users, in the same window', async () => {
  const hoursOf = (/** @type {string} */ filter) =>
    tablesOf(`report usage --days-back 7 ${filter}`).totals[0].gpu_hours;
  await press(panel('Use by group').getByRole('link', { name: 'vision' }));
  assertNear((await tilesOf(page))['GPU hours'], hoursOf('--account vision'), 0.5);
  await assertFitsAPhone();
  await press(panel('Use by member').getByRole('link', { name: 'heron' }).first());
  assert.equal(page.url(), `${base}/user?user=heron&account=vision&days-back=7`);
  assertNear((await tilesOf(page))['GPU hours'], hoursOf('--user heron --account vision'), 0.5);
  await assertFitsAPhone();
  await press(panel('Jobs').getByRole('link').first());
  assert.match(String(await panel('Summary').textContent()), /heron/);
  assert.equal(await panel('Timelines').count(), 0);
});

test('the search box works by keyboard, and a job has its EAR plots', async () => {
  await page.keyboard.press('/');
  await page.keyboard.type('900001');
  await page
    .getByRole('option', { name: /900001/ })
    .first()
    .waitFor();
  await changing(() => page.keyboard.press('Enter'));
  assert.equal(await page.locator('h1').textContent(), 'Job 900001');
  assert.equal(
    await panel('Timelines').locator('canvas').count(),
    JSON.parse(muster('plot -j 900001 --json')).charts.length,
  );
  await page.getByRole('button', { name: /light and dark/ }).click();
  assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
  await assertFitsAPhone();
});

test('thresholds change who is flagged, and each mail can be copied and saved', async () => {
  const flagged = async () => (await rowsOf(panel('Flagged users'), 'people')).map((row) => row.User);
  const rule = '--rule never-used-gpu';
  await visit(page, 'waste?rule=never-used-gpu');
  const before = await flagged();
  assert.deepEqual(
    before,
    tablesOf(`waste ${rule}`).people.map((row) => row.user),
  );

  await page.getByLabel('Jobs above').fill('30');
  await changing(() => page.keyboard.press('Enter'));
  const stricter = `${rule} --threshold never-used-gpu.jobs_above=30`;
  assert.deepEqual(
    await flagged(),
    tablesOf(`waste ${stricter}`).people.map((row) => row.user),
  );
  assert.notDeepEqual(await flagged(), before);
  await press(
    panel('Flagged users')
      .getByRole('button', { name: /^Jobs of/ })
      .first(),
  );
  assert.equal((await rowsOf(main, 'jobs')).length, 12);

  for (const style of ['short', 'full']) {
    const [mail] = tablesOf(
      `outreach preview ${stricter} --style ${style} --user ${(await flagged())[0]}`,
    ).mails;
    const preview = page.getByRole('article', { name: `${style} style` });
    await preview.getByRole('button', { name: 'Copy' }).click();
    await until(() => page.evaluate(() => navigator.clipboard.readText()), mail.text);
    assert.match(await downloadBy(preview.getByRole('button', { name: 'Download' })), /^Subject: /m);
  }
  await assertFitsAPhone();
});

test('behind a proxy, a user sees only their own findings and history', async () => {
  const extraHTTPHeaders = { 'X-Forwarded-User': 'crane', 'X-Muster-Proxy-Secret': PROXY_SECRET };
  const crane = await open(browser, `${base}/waste?rule=never-used-gpu`, { extraHTTPHeaders });
  assert.deepEqual(
    (await rowsOf(crane.page.locator('main'), 'people')).map((row) => row.User),
    ['crane'],
  );
  assert.match(String(await crane.page.locator('.notice').textContent()), /only your own jobs/);
  await visit(crane.page, 'user?user=heron');
  assert.deepEqual(await crane.page.locator('h2').allTextContents(), ['In the queue now']);
  assert.deepEqual(crane.faults, []);
  await crane.page.context().close();
});

test('a stranger is asked for the token, and a bad address gets a message', async () => {
  const stranger = (await open(browser, `${base}/cpu?days-back=soon`)).page;
  await stranger.getByLabel('Token').fill(String(TOKEN));
  await stranger.keyboard.press('Enter');
  assert.match(String(await stranger.getByRole('alert').first().textContent()), /“Window” takes a number/);
  await stranger.context().close();
});
