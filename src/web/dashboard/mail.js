// The mail that a person would get, in both styles. Nothing here can send it.
/** @import {Options, Row} from './types.js' */
import { ask, queryFor } from './api.js';
import { button, element } from './dom.js';
import { copyButton, save } from './handover.js';
import { empty, load } from './states.js';

const STYLES = { short: 'Short', full: 'Full' };

/**
 * @param {Row} mail
 * @param {string} style
 */
function letter({ user, to, subject, text, eml }, style) {
  const body = element('pre', { tabindex: '0' }, String(text));
  const saveMail = () => save(new Blob([String(eml)], { type: 'message/rfc822' }), `${user}-${style}.eml`);
  return [
    element(
      'dl',
      {},
      element('dt', {}, 'To'),
      element('dd', {}, to ? String(to) : `${user} (no address is known)`),
      element('dt', {}, 'Subject'),
      element('dd', {}, String(subject)),
    ),
    body,
    element('div', { class: 'controls' }, copyButton(), button('Download .eml', saveMail)),
  ];
}

/**
 * @param {Options} filters They name one user.
 * @param {AbortSignal} signal
 */
export const mailPreviews = (filters, signal) =>
  element(
    'div',
    { class: 'mails' },
    ...Object.entries(STYLES).map(([style, label]) => {
      const place = element('div', { class: 'mail copyable' });
      load(place, signal, async () => {
        const { doc } = await ask(queryFor('outreach/preview', filters, { style, table: 'mails' }), signal);
        const [mail] = doc.tables.mails;
        return mail ? letter(mail, style) : [empty('They would get no mail.')];
      });
      return element(
        'article',
        { 'aria-label': `${label} style` },
        element('h3', {}, `${label} style`),
        place,
      );
    }),
  );
