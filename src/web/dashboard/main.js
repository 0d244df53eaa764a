// Starts the dashboard, and shows the page that the URL names.
/** @import {Page, Session} from './types.js' */
import {
  addressOf,
  currentOptions,
  currentPath,
  FILTER_OPTIONS,
  followLinks,
  pick,
  WINDOW_OPTIONS,
} from './address.js';
import { ApiError, openSession } from './api.js';
import { button, element, lasting, patch, refill } from './dom.js';
import { filterBar, filtersOf } from './filters.js';
import { cpuPage, gpuPage, summaryPage } from './pages/analytics.js';
import { idlePage } from './pages/idle.js';
import { jobPage } from './pages/job.js';
import { myPage } from './pages/me.js';
import { nodePage } from './pages/node.js';
import { nowPage } from './pages/now.js';
import { statusPage } from './pages/status.js';
import { groupPage, userPage } from './pages/subjects.js';
import { wastePage } from './pages/waste.js';
import { whatIfPage } from './pages/whatif.js';
import { returnToPlace } from './scrolling.js';
import { searchBox } from './search.js';
import { signInPanel } from './sign_in.js';
import { empty, failure, loading } from './states.js';
import { switchTheme } from './theme.js';
import { findToken, takeTokenFromAddress } from './token.js';

const PAGES = [
  myPage,
  nowPage,
  statusPage,
  idlePage,
  gpuPage,
  cpuPage,
  summaryPage,
  wastePage,
  whatIfPage,
  groupPage,
  userPage,
  nodePage,
  jobPage,
];

/** @param {string} id */
const place = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const head = element('div', { class: 'page-head' });
let visiting = new AbortController();
/** What the last visit was about, whatever its filters. */
let lastSubject = '';

/**
 * The links carry over those filters that their page has too.
 * @param {Session} session
 * @param {Page} current
 */
function drawNavigation(session, current) {
  const kept = pick(currentOptions(), [...FILTER_OPTIONS, ...WINDOW_OPTIONS]);
  const listed = PAGES.filter(
    ({ label, needsScheduler, isFor }) =>
      label && (session.live || !needsScheduler) && (isFor?.(session) ?? true),
  );
  patch(
    place('navigation'),
    ...listed.map((page) =>
      element(
        'a',
        {
          href: addressOf(
            page.path,
            pick(kept, [...page.filters, ...(page.defaultDays ? WINDOW_OPTIONS : [])]),
          ),
          'aria-current': page === current && 'page',
          'data-key': `page ${page.path}`,
        },
        page.label,
      ),
    ),
  );
}

const currentPage = () => PAGES.find(({ path }) => path === currentPath()) ?? nowPage;

/** @param {Session} session */
function showPage(session) {
  if (!session.live && !currentPath())
    history.replaceState(null, '', addressOf(gpuPage.path, currentOptions()));
  const [page, main, address] = [currentPage(), place('main'), currentOptions()];
  const [title, aside] = [page.title(address), lasting(element('div', { class: 'aside' }))];
  const isSameSubject = title === lastSubject;
  visiting.abort();
  visiting = new AbortController();
  const visit = { session, address, filters: filtersOf(page, address), signal: visiting.signal, aside };

  if (!isSameSubject) dispatchEvent(new Event('pagechange'));
  document.title = `${title} · ${session.title ?? 'muster'}`;
  drawNavigation(session, page);
  // While its panels load anew, the page keeps its height and the viewer their place.
  main.style.minHeight = isSameSubject ? `${scrollY + innerHeight}px` : '';
  patch(
    head,
    element('div', {}, element('h1', {}, title), element('p', { class: 'quiet' }, page.lead)),
    aside,
  );
  refill(
    main,
    head,
    ...(page.needsScheduler && !session.live
      ? [empty('This server has no scheduler at hand, and shows the history alone.')]
      : [filterBar(page, session), ...page.draw(visit)]),
  );
  if (!isSameSubject) returnToPlace(main, visit.signal);
  if (!isSameSubject && lastSubject) main.focus({ preventScroll: true });
  lastSubject = title;
}

/** @param {Session} session */
function drawFrame(session) {
  /** @type {Record<string, string>} */
  const sees = {
    staff: 'You see everything.',
    pi: `You see the live views, your own history and that of ${session.accounts.join(', ')}.`,
    user: 'You see the live views and your own history.',
  };
  place('site-name').textContent = session.title ?? 'muster';
  refill(
    place('tools'),
    session.demo &&
      element(
        'span',
        { class: 'badge warn', title: 'This cluster, its people and its history are made up.' },
        'Demo',
      ),
    searchBox(),
    button('', switchTheme, {
      class: 'theme',
      'aria-label': 'Switch between light and dark',
      title: 'Light or dark',
    }),
  );
  refill(
    place('footer'),
    element(
      'span',
      {},
      session.user && 'Signed in as ',
      session.user && element('a', { href: addressOf(myPage.path) }, session.user),
      `${session.user ? '. ' : ''}${sees[session.role]}`,
    ),
    element('span', {}, `muster ${session.version}`),
  );
}

/** @param {Event} event */
function askForToken(event) {
  const refusal = String(/** @type {CustomEvent} */ (event).detail);
  visiting.abort();
  if (!place('main').querySelector('.sign-in'))
    refill(place('main'), signInPanel(refusal, refusal.includes('proxy')));
  place('main').querySelector('input')?.focus();
}

/**
 * Someone whom the site's login names begins on their own page, once for each tab.
 * @param {Session} session
 */
function land({ user, has_token }) {
  if (user && !has_token && !currentPath() && !location.search && !sessionStorage.getItem('muster-landed'))
    history.replaceState(null, '', addressOf(myPage.path));
  sessionStorage.setItem('muster-landed', 'yes');
}

async function start() {
  refill(place('main'), loading());
  await findToken();
  try {
    const session = await openSession();
    drawFrame(session);
    land(session);
    addEventListener('popstate', () => showPage(session));
    addEventListener('addresschange', () => drawNavigation(session, currentPage()));
    showPage(session);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) refill(place('main'), failure(error, start));
  }
}

place('skip').addEventListener('click', () => place('main').focus());
addEventListener('signedout', askForToken);
addEventListener('hashchange', () => takeTokenFromAddress() && location.reload());
followLinks();
start();
