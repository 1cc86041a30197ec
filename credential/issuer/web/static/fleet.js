// The fleet's log: what machines reported, and what is wrong with their reports.

import { agentPath, get, post } from './api.js';
import { fill, go, h } from './dom.js';
import { changeDraft } from './editor.js';
import { ago, badge, count, DAY, exact, HOUR } from './format.js';
import { button, card, field, form, screen, select, submit, table } from './ui.js';

const MACHINES_SHOWN = 20;
const WEEK = 7 * DAY;
/** @type {[number, string][]} */
const SPANS = [[HOUR, '1 hour'], [DAY, '24 hours'], [WEEK, '7 days'], [30 * DAY, '30 days'], [365 * DAY, '1 year']];

/** @type {(id: string, name: string) => HTMLElement} */
const machineLink = (id, name) => h('a', { href: '#/' + agentPath(id) }, name);

const flagBadge = (/** @type {string} */ word) => h('span', { class: 'badge danger' }, word);

const timeOf = (/** @type {number} */ millis) => exact(new Date(millis).toISOString());

/** Spells out the characters that would hide or reorder a machine's text. */
const visible = (/** @type {string} */ text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

/** @param {{resource: string, mode: string, cut?: boolean}} access */
const accessText = ({ resource, mode, cut }) => h('code', {}, visible(`${mode} ${resource}${cut ? '/…' : ''}`));

/** @param {Fleet} fleet */
function attention({ machines, flags }) {
  const silent = machines.filter((machine) => machine.silent).map(({ agent_id: id, name, heard }) =>
    [machineLink(id, name), flagBadge('silent'), 'its manifest asks for reports', ['last heard: ', ago(heard)]]);
  const flagged = flags.map(({ agent_id: id, machine, kind, detail, times, millis }) =>
    [machineLink(id, machine), flagBadge(kind), times > 1 ? `${detail} (latest of ${times})` : detail, timeOf(millis)]);
  const rows = [...flagged, ...silent];
  return rows.length > 0 && card('Needs attention',
    h('div', { class: 'rows flags', tabindex: 0 }, table(['Machine', 'Flag', 'Why', 'When'], rows)));
}

/** Opens the policy's editor with the grant in its draft. Nothing changes until someone saves and signs that. */
async function draftGrant(/** @type {Tally} */ { policy_id: id, resource, mode }) {
  const path = 'policies/' + encodeURIComponent(id);
  /** @type {Policy} */
  const policy = await get(path);
  await changeDraft('#/' + path, policy.manifest ?? '', (manifest) => post('fleet/draft', { manifest, resource, mode }));
  go('#/' + path);
}

/** @param {Tally} tally */
function remedy(tally) {
  if (tally.ground) return h('span', { class: 'muted' }, `not a grant’s doing: ${tally.ground}`);
  return tally.policy_id !== '' && button(tally.cut ? 'Draft a wider grant' : 'Draft a grant', () => draftGrant(tally), 'small');
}

/** @param {Fleet} fleet */
function commonestCard({ commonest }) {
  const rows = commonest.map((tally) =>
    [accessText(tally), tally.policy || 'none', badge(tally.verdict), tally.calls.toLocaleString(), remedy(tally)]);
  return rows.length > 0 && card('Commonest asks and denials',
    h('div', { class: 'rows commonest' }, table(['Resource', 'Policy', 'Verdict', 'Calls', ''], rows)));
}

/** @param {Fleet} fleet */
function machinesCard({ machines }) {
  const reporting = machines.filter((machine) => machine.heard);
  const rows = reporting.map(({ agent_id: id, name, person, host, contained, heard }) =>
    [machineLink(id, name), `${person}@${host}`, contained ? 'contained' : 'not contained', ago(heard)]);
  return card('', h('details', { open: rows.length <= MACHINES_SHOWN }, h('summary', {}, `${count(rows.length, 'machine')} reporting`),
    table(['Machine', 'User', 'Commands', 'Last heard'], rows)));
}

/** @param {FleetCall} call */
function callRow({ millis, agent_id: id, machine, person, line }) {
  const grounds = [line.matched_rule_resource, line.by, line.reason, line.dry_run && 'dry run'].filter(Boolean).join('; ');
  const note = (/** @type {string} */ text) => h('p', { class: 'hint' }, visible(text));
  return [
    [accessText(line), note(`${line.agent} ${line.tool}`.trim())], [badge(line.decision), note(grounds)],
    [machineLink(id, machine), note(person)], timeOf(millis),
  ];
}

/** @param {Fleet} fleet */
async function callsCard({ machines }) {
  /** @type {(name: string, options: [string, string][]) => HTMLElement} */
  const choice = (name, options) => select({ name }, [['', 'Any'], ...options]);
  const people = [...new Set(machines.map((machine) => machine.person).filter(Boolean))].sort();
  const filters = form(search, h('div', { class: 'columns' },
    field('Person', choice('person', people.map((person) => [person, person]))),
    field('Machine', choice('machine', machines.map((machine) => [machine.agent_id, machine.name]))),
    field('Verdict', choice('verdict', [['deny', 'deny'], ['ask', 'ask'], ['allow', 'allow']])),
    field('Resource starts with', h('input', { name: 'resource', class: 'mono', placeholder: 'github/acme/' })),
    field('Span', select({ name: 'span' }, SPANS, WEEK)),
    field('Ending', h('input', { name: 'end', type: 'datetime-local' }), 'Now, if empty.')),
  h('div', { class: 'row' }, submit('Search', 'small')));
  const results = h('div', { class: 'calls' });
  const older = form(load, submit('Show older', 'small'));
  /** @type {FleetCall[]} */
  let shown = [];
  /** @type {Record<string, string>} */
  let query = {};

  async function load() {
    const asked = query;
    /** @type {{calls: FleetCall[], more: boolean}} */
    const { calls, more } = await get('fleet/calls', asked);
    if (asked !== query) return; // another search has started
    shown.push(...calls);
    fill(results, shown.length > 0 ? table(['Call', 'Verdict', 'Machine', 'Time'], shown.map(callRow)) : h('p', {}, 'No calls match.'));
    older.hidden = !more;
    const last = calls.at(-1);
    if (last) query = { ...query, before: String(last.millis), before_machine: last.agent_id, before_seq: String(last.seq) };
  }

  function search() {
    const { span, end, ...chosen } = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(filters)));
    const until = end ? Date.parse(end) : Date.now();
    query = { ...chosen, since: String(Math.max(0, until - Number(span))), before: end && String(until) };
    shown = [];
    return load();
  }

  await search();
  return card('Calls', filters, results, older);
}

export async function fleetScreen() {
  /** @type {Fleet} */
  const fleet = await get('fleet', { since: String(Date.now() - WEEK) });
  const head = { title: 'Fleet', lead: 'What the team’s gateways decided. Flags and counts are of the last 7 days.' };
  const reportsNothing = fleet.machines.length === 0 && card('', h('div', { class: 'empty' }, h('h2', {}, 'No machine reports'),
    h('p', {}, 'Add ', h('code', {}, '"gateway": {"report": true}'), ' to a manifest, and sign it.')));
  return screen(head, reportsNothing, attention(fleet), commonestCard(fleet), await callsCard(fleet), !reportsNothing && machinesCard(fleet));
}
