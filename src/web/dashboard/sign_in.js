// What a viewer gets whom the server does not know.
import { element, field } from './dom.js';
import { panel } from './panel.js';
import { failure } from './states.js';
import { keepToken, token, tokenIn } from './token.js';

/**
 * @param {string} refusal The server's words.
 * @param {boolean} isProxied The request came through the site's proxy, which failed to name the viewer.
 */
export function signInPanel(refusal, isProxied) {
  const input = element('input', { type: 'password', required: true, autocomplete: 'off' });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    keepToken(tokenIn(input.value) ?? input.value.trim());
    location.reload();
  };
  const wrongToken =
    'the server does not know that token; it may be cut short, or from before the server’s last start';
  return element(
    'div',
    { class: 'sign-in' },
    panel('Sign in', [
      isProxied
        ? failure(`the site’s login did not get through: ${refusal}. Please tell its staff`)
        : token() && failure(wrongToken),
      element(
        'p',
        {},
        'Open the address that “muster serve” printed, or paste that address or its token here.',
      ),
      element(
        'form',
        { class: 'filters', submit },
        field('Token', input),
        element('button', { class: 'button' }, 'Sign in'),
      ),
    ]),
  );
}
