// Keeps a live page current and of one moment, and says how old its data is.
/** @import {Answer, Visit} from './types.js' */
import { ask, holdSnapshot } from './api.js';
import { element, patch } from './dom.js';
import { duration } from './format.js';
import { failure } from './states.js';

const TICK_MS = 1000;
/** The server answers within two seconds, even while the scheduler is slow. */
const PATIENCE_MS = 5000;

/**
 * Calls `read` now and then once an interval, but not while the tab is hidden. `draw` gets each answer,
 * and until the next one the page's other questions are about the same snapshot. Gives the place where
 * trouble is shown; the last good figures stay below it.
 * @param {Visit} visit
 * @param {(options: import('./types.js').Options) => Promise<Answer>} read
 * @param {(answer: Answer) => unknown} draw
 */
export function keepFresh({ session, signal, aside }, read, draw) {
  const [banner, age] = [
    element('div', { class: 'trouble' }),
    element('span', { class: 'age', hidden: true }),
  ];
  let [readAtMs, askedAtMs, dueAtMs] = [NaN, NaN, 0];
  /** @type {unknown} */
  let trouble;

  const showAge = () => {
    const isSilent = Date.now() - askedAtMs > PATIENCE_MS && !Number.isNaN(readAtMs);
    const fault =
      trouble ?? (isSilent ? 'the server does not answer; the tunnel may have stalled' : undefined);
    age.hidden = Number.isNaN(readAtMs);
    age.classList.toggle('old', Boolean(fault));
    patch(age, `${fault ? 'Old: from' : 'Updated'} ${duration((Date.now() - readAtMs) / 1000)} ago`);
    patch(banner, Boolean(fault) && failure(fault, trouble instanceof Error ? renew : undefined));
  };
  async function renew() {
    if (dueAtMs === Infinity) return;
    [askedAtMs, dueAtMs] = [Date.now(), Infinity];
    try {
      const answer = await read({ snapshot: '' });
      readAtMs = Date.now() - (answer.ageSeconds ?? 0) * 1000;
      trouble = answer.isOld ? answer.doc.notes.pop() : undefined;
      holdSnapshot(answer.snapshot, signal);
      askedAtMs = Date.now();
      await draw(answer);
    } catch (error) {
      trouble = signal.aborted ? undefined : error;
    }
    // The server renews its snapshot when asked after the interval, so ask again soon after that.
    const isRenewing = Date.now() - readAtMs > session.refresh_s * 1000 && !(trouble instanceof Error);
    [askedAtMs, dueAtMs] = [NaN, Date.now() + Math.min(isRenewing ? 2 : Infinity, session.refresh_s) * 1000];
    showAge();
  }
  const timer = setInterval(() => {
    if (!document.hidden && Date.now() >= dueAtMs) renew();
    showAge();
  }, TICK_MS);

  signal.addEventListener('abort', () => clearInterval(timer));
  addEventListener('snapshotgone', renew, { signal });
  aside.append(age);
  renew();
  return banner;
}

/**
 * The same for panels that have loaded by themselves. The list may grow.
 * @param {Visit} visit
 * @param {{renew: () => Promise<unknown>}[]} panels
 */
export function keepPanelsFresh(visit, panels) {
  // The cheapest view that tells of the snapshot.
  const read = (/** @type {import('./types.js').Options} */ options) =>
    ask({ view: 'nodes', options: { ...options, table: 'totals' } }, visit.signal);
  let isFirst = true;
  return keepFresh(visit, read, () => {
    const due = isFirst ? [] : panels;
    isFirst = false;
    return Promise.all(due.map((panel) => panel.renew()));
  });
}
