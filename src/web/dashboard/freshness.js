// Keeps a live page current, and says how old its data is.
/** @import {Answer, Visit} from './types.js' */
import { element, refill } from './dom.js';
import { duration } from './format.js';
import { failure } from './states.js';

const TICK_MS = 1000;

/**
 * Calls `refresh` now and then once an interval, but not while the tab is hidden. Gives the place
 * where trouble is shown; the last good figures stay below it.
 * @param {Visit} visit
 * @param {() => Promise<Answer>} refresh
 */
export function keepFresh({ session, signal, aside }, refresh) {
  const [trouble, age] = [
    element('div', { class: 'trouble' }),
    element('span', { class: 'age', hidden: true }),
  ];
  let [readAtMs, dueAtMs] = [NaN, 0];

  const showAge = () => {
    age.hidden = Number.isNaN(readAtMs);
    age.classList.toggle('old', trouble.hasChildNodes());
    age.textContent = `${trouble.hasChildNodes() ? 'Old: from' : 'Updated'} ${duration((Date.now() - readAtMs) / 1000)} ago`;
  };
  const renew = async () => {
    dueAtMs = Infinity;
    try {
      const { ageSeconds, isOld, doc } = await refresh();
      readAtMs = Date.now() - (ageSeconds ?? 0) * 1000;
      refill(trouble, isOld && failure(doc.notes.at(-1)));
    } catch (error) {
      if (!signal.aborted) refill(trouble, failure(error, renew));
    }
    // The server renews its snapshot when asked after the interval, so ask again soon after that.
    const isRenewing = Date.now() - readAtMs > session.refresh_s * 1000 && !trouble.hasChildNodes();
    dueAtMs = Date.now() + (isRenewing ? 2 : session.refresh_s) * 1000;
    showAge();
  };
  const timer = setInterval(() => {
    if (!document.hidden && Date.now() >= dueAtMs) renew();
    showAge();
  }, TICK_MS);

  signal.addEventListener('abort', () => clearInterval(timer));
  aside.append(age);
  renew();
  return trouble;
}
