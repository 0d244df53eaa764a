// The pages of one person, node and job, and those for staff, on the demo. The figures to expect come
// from the command line.
import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { launch, open, press, rowsOf, settled, tilesOf, until, visit } from './browser.js';
import { figure, tablesOf } from './demo.js';

const { URL: base, PROXY_SECRET = '' } = process.env;
const browser = await launch();
after(() => browser.close());

/** @param {string} user */
async function signIn(user) {
  const extraHTTPHeaders = { 'X-Forwarded-User': user, 'X-Muster-Proxy-Secret': PROXY_SECRET };
  const { page, faults } = await open(browser, `${base}/`, {
    extraHTTPHeaders,
    viewport: { width: 1280, height: 900 },
  });
  const panel = (/** @type {string} */ name) => page.getByRole('region', { name, exact: true });
  /** @type {(name: string, table: string, heading: string) => Promise<string[]>} */
  const column = async (name, table, heading) =>
    (await rowsOf(panel(name), table)).map((row) => row[heading]);
  afterEach(async () => {
    assert.deepEqual(faults.splice(0), []);
    assert.deepEqual(await page.getByRole('alert').allTextContents(), []);
    const clipped = await page
      .locator('.scroller, nav')
      .evaluateAll((boxes) =>
        boxes
          .filter((box) => box.scrollWidth > box.clientWidth + 1)
          .map((box) => box.textContent?.slice(0, 60)),
      );
    assert.deepEqual(clipped, []);
  });
  return { page, panel, column };
}

const [heron, pia, sam] = [await signIn('heron'), await signIn('pia'), await signIn('sam')];
const { idle } = tablesOf('waste --now');
const heronsIdle = idle.find(({ user }) => user === 'heron')?.id;

test('a user lands on their own page, with their jobs, their waits and their share', async () => {
  const { page, column } = heron;
  assert.equal(page.url(), `${base}/me`);
  assert.deepEqual(
    await column('My jobs now', 'jobs', 'ID'),
    tablesOf('jobs -u heron')
      .jobs.slice(0, 12)
      .map(({ id }) => id),
  );
  assert.ok((await column('My jobs now', 'jobs', 'GPU now %')).includes('0.0%'));
  assert.deepEqual(
    await column('Why they wait', 'reasons', 'Explanation'),
    tablesOf('why --all-users -u heron').reasons.map(({ explanation, command }) =>
      command && explanation.endsWith(command) ? `${explanation}Copy` : explanation,
    ),
  );
  assert.deepEqual(await column('My fair share', 'shares', 'Ahead'), [
    String(tablesOf('fairshare -u heron').shares[0].ahead),
  ]);
  assert.equal(await page.getByRole('link', { name: /^(Idle now|What if|My group)/ }).count(), 0);
});

test('a user is told that they see only their own jobs', async () => {
  await visit(heron.page, `job?id=${idle.find(({ user }) => user !== 'heron')?.id}`);
  assert.match(String(await heron.page.locator('.notice').textContent()), /your own jobs only/);
  assert.deepEqual(await tilesOf(heron.page), {});
  assert.equal(await heron.panel('Timelines').count(), 0);
});

test('a PI gets to their group with its budget, and to a member’s timelines', async () => {
  const { page, panel, column } = pia;
  await press(page.getByRole('link', { name: 'My group: vision' }));
  assert.deepEqual((await column('Budget', 'budgets', 'Limit')).map(figure), [
    tablesOf('budget vision').budgets[0].limit,
  ]);
  assert.deepEqual(await column('Budget', 'budgets', 'Resource'), ['GPU hours']);
  await visit(page, `job?id=${heronsIdle}`);
  assert.match(String(await panel('Timelines').textContent()), /idle since/);
  assert.ok((await panel('Timelines').locator('canvas').count()) >= 4);
});

test('a partly running array says why the rest waits, and leads to each task’s timelines', async () => {
  const { page, panel } = heron;
  const array = tablesOf('jobs -u heron')
    .jobs.find(({ id }) => id.includes('['))
    ?.id.split('_')[0];
  await visit(page, `job?id=${array}`);
  assert.match(String(await panel('Why it waits').textContent()), /tasks at a time/);
  await press(panel('Tasks').getByRole('link', { name: `${array}_1`, exact: true }));
  assert.equal(await page.locator('h1').textContent(), `Job ${array}_1`);
  assert.ok(await panel('Timelines').locator('canvas').count());
});

test('staff see the idle GPUs in a list and on the map, which leads to a node', async () => {
  const { page, column } = sam;
  await press(page.getByRole('link', { name: 'Idle now' }));
  assert.deepEqual(
    await column('Held but idle', 'idle', 'ID'),
    idle.map(({ id }) => id),
  );
  await press(page.getByRole('link', { name: 'Now', exact: true }));
  assert.equal(
    await page.locator('.map .slot.idle').count(),
    idle.reduce((sum, job) => sum + job.idle_gpus, 0),
  );
  await press(page.getByRole('link', { name: /^v100-08/ }));
  assert.deepEqual(await column('Now and before', 'outages', 'Reason'), ['power supply']);
});

test('analytics open with the figures of the reports, against the period before', async () => {
  const { page } = sam;
  await visit(page, 'gpu?days-back=7&account=nlp');
  const hours = (/** @type {string} */ window) =>
    tablesOf(`report usage -A nlp ${window}`).totals[0].gpu_hours;
  const before = hours('--since 14d --until 7d');
  assert.equal(figure((await tilesOf(page))['GPU hours']), Math.round(hours('--days-back 7')));
  assert.match(
    String(await page.getByRole('group', { name: 'GPU hours', exact: true }).textContent()),
    new RegExp(` ${Math.round(before).toLocaleString('en')} in the period before`),
  );
  await visit(page, 'summary');
  assert.match(String(await page.locator('main').textContent()), /Budgets at risk.*vision has/);
});

test('the controls of What if give the answer of the command', async () => {
  const { page, column } = sam;
  await visit(page, 'whatif?days-back=7');
  await page.getByLabel('Load').fill('150');
  await page.keyboard.press('Enter');
  await until(async () => page.url(), `${base}/whatif?days-back=7&load=150`);
  await settled(page);
  assert.deepEqual(
    (await column('What would have happened', 'scenarios', 'Jobs')).map(figure),
    tablesOf('whatif --days-back 7 --load 1.5').scenarios.map(({ jobs }) => jobs),
  );
});
