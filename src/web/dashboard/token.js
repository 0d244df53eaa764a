// The token arrives in the URL's fragment, which no server sees, and stays in this tab's storage.
// A cookie would go to every port of this host, and lasting storage to whoever has the port next.

const KEY = 'muster-token';
const ANSWER_WAIT_MS = 150;
const otherTabs = new BroadcastChannel(KEY);
let hasGivenUp = false;

export const token = () => sessionStorage.getItem(KEY);

/** @param {string} value */
export const keepToken = (value) => sessionStorage.setItem(KEY, value);

/**
 * The token in an address that "muster serve" printed. A "+" in it is no space.
 * @param {string} address
 */
export function tokenIn(address) {
  const text = /#(?:.*&)?token=(.+)/.exec(address.trim())?.[1];
  try {
    return text && decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Gives whether the URL had one. */
export function takeTokenFromAddress() {
  const value = tokenIn(location.hash);
  if (!value) return false;
  keepToken(value);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

/** A link that opens in a new tab gets the token from the tab that it came from. */
export async function findToken() {
  if (takeTokenFromAddress() || token()) return;
  otherTabs.postMessage(null);
  await new Promise((done) => {
    otherTabs.addEventListener('message', ({ data }) => data && done(null));
    setTimeout(done, ANSWER_WAIT_MS);
  });
  hasGivenUp = true;
}

otherTabs.addEventListener('message', ({ data }) => {
  if (!data && token()) otherTabs.postMessage(token());
  if (!data || token()) return;
  keepToken(data);
  if (hasGivenUp) location.reload();
});
