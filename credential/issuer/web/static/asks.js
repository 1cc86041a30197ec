// Calls that wait for an approver. What is signed is the very document that the screen was drawn from.

import { get, post } from './api.js';
import { fill, h, show, whileShown } from './dom.js';
import { shortDID, span } from './format.js';
import { unlockApprover } from './passkey.js';
import { card, copyable, field, form, linkButton, notice, screen, submit, table } from './ui.js';

/** @type {(ask: Ask) => AskDocument} */
const read = (ask) => JSON.parse(ask.document);

const timeLeft = (/** @type {AskDocument} */ { expires }) => span(Date.parse(expires) - Date.now());

/** The key is never stored, so an edit of the database cannot put another in a manifest. */
function keyCard() {
  const key = h('div');
  const reveal = async () => fill(key, copyable('approver', 'Derived from your passkey just now', (await unlockApprover()).did));
  return card('Your approver key',
    h('p', { class: 'muted' }, 'Your answers count once an admin has signed it into a manifest’s approvers. Each passkey has its own.'),
    form(reveal, submit('Show my approver key', 'small')), key);
}

export async function asksScreen() {
  const list = h('div', { class: 'stack' });
  let drawn = '';
  async function refresh() {
    /** @type {{asks: Ask[], more: boolean}} */
    const { asks, more } = await get('asks');
    const rows = asks.map((ask) => ({ id: ask.id, ...read(ask) }));
    const state = JSON.stringify(rows.map((row) => [row.id, timeLeft(row)]));
    if (state === drawn) return; // drawing again would take the keyboard's focus
    drawn = state;
    fill(list, rows.length === 0 ? h('p', { class: 'empty' }, 'No call is waiting.') : table(['Call', 'From', 'Time left'],
      rows.map((row) => [h('a', { href: '#/asks/' + encodeURIComponent(row.id) }, row.summary), row.machine, timeLeft(row)])),
    more && h('p', { class: 'muted' }, 'More are waiting. They appear as these are answered.'));
  }
  await refresh();
  whileShown(list, refresh);
  return screen({ title: 'Asks', lead: 'Calls that wait for an approver.' }, card('', list), keyCard());
}

/**
 * @param {string} id
 * @param {Passkey} me
 */
export async function askScreen(id, me) {
  const path = 'asks/' + encodeURIComponent(id);
  /** @type {Ask} */
  const ask = await get(path);
  const shown = read(ask);
  const reason = h('input', { name: 'reason', maxlength: 500, autocomplete: 'off' });
  const approve = submit('Approve once');

  /** @param {HTMLElement | null} submitter */
  async function answer(submitter) {
    const approved = submitter === approve;
    const approver = await unlockApprover();
    await post(path, { answer: approver.answer(ask.document, { approved, name: me.person, reason: reason.value.trim() }) });
    if (!approve.isConnected) return; // the approver has gone on to another screen
    show(screen({ title: approved ? 'Approved' : 'Denied', actions: [linkButton('#/asks', 'All asks')] },
      notice(approved ? 'good' : 'info', shown.summary)));
  }

  return screen({ title: 'Approve this call?', lead: `Time left: ${timeLeft(shown)}.` },
    h('div', { class: 'narrow' }, card(shown.summary,
      h('p', { class: 'muted' }, `From ${shown.machine}, gateway `, shortDID(shown.gateway),
        `. The issuer lists it as “${ask.agent}”.`),
      // Each line hangs from its label, so that an argument which wraps cannot pose as a line of Wombat's.
      h('pre', { class: 'labelled' }, shown.details.split('\n').map((line) => h('span', {}, line))),
      // Deny comes first, so that Enter in the field denies.
      form(answer, field('Reason for the agent, if you deny', reason),
        h('div', { class: 'row spread' }, submit('Deny', 'danger quiet'), approve)))));
}
