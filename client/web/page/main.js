// What the user has chosen, what the daemon last said, and the loop that keeps the two together.

import {chartMetrics, createCharts, drawCharts} from './charts.js';
import {byId, html, show} from './dom.js';
import {Refused, fetchCharts, fetchPresent, fetchSummary, hasToken, setToken} from './feed.js';
import * as format from './format.js';
import {drawReport} from './report.js';
import {drawTable} from './table.js';

const SPANS_S = {'1m': 60, '5m': 300, '15m': 900, '1h': 3600, '4h': 14400, '24h': 86400, '7d': 604800};
const UNPLUGGED = 'unplugged'; // a span too, while on battery
const TABS = {now: 'Now', process: 'By process', app: 'By app'};
const REFRESH_MS = 1000;
const SILENCE_S = 5;
const ROWS = 25;
const MOST_ROWS = 1000;
const COMPACT_ROWS = 5;
const SHORTEST_ZOOM_S = 10;

function writeFragment(fragment) {
  if (fragment !== location.hash.slice(1))
    history.replaceState(null, '', fragment ? `#${fragment}` : location.pathname);
}

// The fragment is never sent, so the token reaches no log. It leaves the address bar at once.
function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  if (given.has('token')) setToken(given.get('token'));
  given.delete('token');
  writeFragment(String(given));
  return given;
}

const given = readFragment();
const compact = given.get('view') === 'compact';
const among = (options, key) => options.find(option => option === given.get(key));

const chosen = {
  span: among([...Object.keys(SPANS_S), UNPLUGGED], 'span') ?? (compact ? '5m' : null), // by default, what suits the history
  tab: (compact ? null : among(Object.keys(TABS), 'tab')) ?? 'now',
  zoom: null, selection: null, sort: null, filter: '', allRows: false, focus: null,
};
const pointer = {time: null, range: null};
let present = null;
let charts = null;
let summary = null;
let trouble = null;
let locked = !hasToken();
let choices = 0; // counts changes, so that a late reply to an earlier choice is dropped
let past = {choices: -1};
let wake = () => {};

const heldSince = ({history, time}) => Math.min(time, ...history.tiers.map(({since}) => since ?? time));

function defaultSpan(status) {
  const held = status.time - heldSince(status);
  return ['1m', '5m', '15m', '1h', ...(status.replay ? ['4h', '24h'] : [])]
    .find(span => SPANS_S[span] >= held) ?? (status.replay ? '7d' : '1h');
}

// The spans on offer, in seconds.
function spans() {
  const {status, unpluggedTime} = present;
  return unpluggedTime < status.time ? {...SPANS_S, [UNPLUGGED]: status.time - unpluggedTime} : SPANS_S;
}

const shownSpan = () => (chosen.span in spans() ? chosen.span : defaultSpan(present.status));
const shownRange = () => chosen.zoom ?? {since: present.status.time - spans()[shownSpan()], until: present.status.time};

function sortKey() {
  if (chosen.sort) return chosen.sort;
  const system = present?.snapshot.system;
  const hasGpu = !system || present.snapshot.unavailable['process.gpu_percent'] == null || system.gpu_percent != null;
  if (chosen.tab === 'now') return hasGpu ? 'gpu_percent' : 'cpu_percent';
  if (chosen.tab === 'app' && (system?.gpu_power_w ?? system?.cpu_power_w) != null) return 'energy_j';
  return hasGpu ? 'gpu_time_s' : 'cpu_time_s';
}

const rowParams = () => ({
  sort: sortKey(), name: chosen.filter || undefined,
  limit: compact ? COMPACT_ROWS : chosen.allRows ? MOST_ROWS : ROWS,
});

// Why the figures at hand are not the present's, or null. The clock decides, since a request may hang.
function staleness() {
  if (trouble) return `No data: ${trouble}. Trying again.`;
  if (!present) return null;
  const {status, snapshot, askedMs} = present;
  if (Date.now() - askedMs > SILENCE_S * 1000) return 'Waiting for the daemon to answer.';
  if (!status.replay && snapshot.age_s > 3 * status.interval_s + SILENCE_S)
    return `The daemon has taken no sample for ${format.duration(snapshot.age_s)}.`;
  return null;
}

function drawSegments(id, labels, pressed) {
  show(byId(id), Object.entries(labels).map(([key, label]) => html('button', {'data-key': key, 'aria-pressed': key === pressed}, label)));
}

function drawHeader(stale) {
  const {status, snapshot} = present ?? {};
  const system = stale ? null : snapshot?.system;
  const {model, gpu_cores} = status?.machine ?? {};
  byId('machine').textContent = [format.name(model), !compact && gpu_cores && `${gpu_cores} GPU cores`]
    .filter(Boolean).join(' · ');
  byId('simulated').hidden = !status?.simulated;
  const [kind, text] = locked ? ['', ''] : stale ? ['bad', 'No data'] : !status ? ['', 'Connecting']
    : status.replay ? ['', compact ? 'Replay' : `Recording, at ${format.moment(status.time, 0)}`] : ['live', 'Live'];
  byId('state').className = `badge ${kind}`;
  show(byId('state'), [new Text(text)]);
  show(byId('alerts'), [
    system?.gpu_throttled_percent > 0 && 'GPU throttled',
    system?.thermal_pressure_level > 0 && 'Thermal pressure',
    system?.memory_pressure_level > 0 && 'Memory pressure',
  ].map(alert => alert && html('span', {class: 'badge alert'}, alert)));
  byId('trouble').hidden = locked || !stale;
  show(byId('trouble'), [new Text(stale ?? '')]);
  byId('spans').hidden = locked || !status;
  if (!status) return;
  const labels = Object.keys(spans()).map(key => [key, key === UNPLUGGED ? 'Since unplugged' : key]);
  drawSegments('spans', Object.fromEntries(labels), chosen.zoom ? null : shownSpan());
}

function describeRange(result) {
  if (!result) return '';
  if (chosen.tab === 'now') return 'Drag across a chart to see who used what then. Click a row to chart it';
  if (result.from == null) return 'Nothing was recorded in this range';
  return `${format.moment(result.from, present.status.time)} to ${format.moment(result.to, present.status.time)}` +
         ` · ${format.duration(result.to - result.from)}`;
}

function drawList(stale) {
  const isCurrent = chosen.tab === 'now' ? present.tab === 'now' : summary?.tab === chosen.tab;
  const result = stale || !isCurrent ? null : chosen.tab === 'now' ? present.snapshot : summary;
  drawSegments('tabs', {...TABS, now: present.status.replay?.done ? 'At the end' : TABS.now}, chosen.tab);
  show(byId('range'), [new Text(describeRange(result))]);
  byId('zoom').hidden = !chosen.selection;
  byId('clear').hidden = !(chosen.selection || chosen.zoom || chosen.focus);
  byId('more').hidden = !(result?.omitted > 0) || chosen.allRows;
  show(byId('more'), [new Text(`Show ${Math.min(result?.omitted ?? 0, MOST_ROWS - ROWS)} more`)]);
  drawTable(result, {compact, byApp: chosen.tab === 'app', sort: sortKey(), filtered: Boolean(chosen.filter),
                     focusPid: chosen.focus?.pid});
  drawReport(result);
}

function drawPlots() {
  if (locked || !charts) return;
  const {status, snapshot} = present;
  drawCharts({
    charts, compact, machine: status.machine, now: status.time, heldSince: heldSince(status),
    system: staleness() ? null : snapshot.system, unavailable: snapshot.unavailable,
    cursor: pointer.time, selection: pointer.range ?? chosen.selection, focusName: charts.focusName,
  });
}

function draw() {
  const stale = staleness();
  document.body.classList.toggle('away', Boolean(stale));
  byId('unlock').hidden = !locked;
  byId('refused').hidden = !hasToken();
  document.querySelector('main').hidden = locked || !charts;
  drawHeader(stale);
  if (locked || !charts) return;
  drawPlots();
  drawList(stale);
}

// A long range changes little in a second, and costs more to sum.
function isPastDue(status) {
  const {since, until} = shownRange();
  return past.choices !== choices || past.pid !== status.daemon.pid ||
         Math.abs(status.time - past.time) >= Math.min(10, (until - since) / 600) ||
         (status.replay?.done && status.time !== past.time);
}

async function refresh() {
  const asked = choices;
  const {tab, selection, focus} = chosen;
  const fresh = await fetchPresent(tab === 'now' ? {...rowParams(), all: true} : {limit: 1});
  if (asked !== choices) return;
  present = {...fresh, tab};
  if (!isPastDue(fresh.status)) return;
  const range = shownRange();
  const [newCharts, newSummary] = await Promise.all([
    fetchCharts(range, chartMetrics(compact), focus?.pid),
    tab !== 'now' && fetchSummary(selection ?? range, {...rowParams(), by: tab}),
  ]);
  if (asked !== choices) return;
  charts = {...newCharts, focusName: focus?.name};
  summary = newSummary ? {...newSummary, tab} : null;
  past = {choices: asked, time: fresh.status.time, pid: fresh.status.daemon.pid};
}

async function run() {
  for (;;) {
    const asked = choices;
    if (!locked && !document.hidden) {
      try {
        await refresh();
        trouble = null;
      } catch (error) {
        locked = error instanceof Refused;
        trouble = locked ? null : error.message;
        past = {choices: -1};
      }
      draw();
    }
    if (asked === choices) await new Promise(resolve => setTimeout((wake = resolve), REFRESH_MS));
  }
}

function choose(changes) {
  if (changes.tab && changes.tab !== chosen.tab) chosen.sort = null;
  Object.assign(chosen, changes);
  choices++;
  const kept = [chosen.span && `span=${chosen.span}`, chosen.tab !== 'now' && `tab=${chosen.tab}`];
  if (!compact) writeFragment(kept.filter(Boolean).join('&'));
  draw();
  wake();
}

function select(selection) {
  pointer.range = summary = null;
  choose(selection && chosen.tab === 'now' ? {selection, tab: 'process'} : {selection});
}

const clear = () => choose({selection: null, zoom: null, focus: null});

function onClick(id, selector, act) {
  byId(id).addEventListener('click', event => {
    const target = event.target.closest(selector);
    if (target) act(target);
  });
}

function unlock() {
  locked = !hasToken();
  choose({});
}

document.body.classList.toggle('compact', compact);
createCharts(compact, {
  timeAt: share => charts.since + share * (charts.until - charts.since),
  point: time => {
    pointer.time = time;
    drawPlots();
  },
  drag: range => (pointer.range = range),
  drop: select,
});
onClick('spans', 'button', ({dataset: {key}}) =>
  choose({span: key, zoom: null, selection: null, ...(key === UNPLUGGED && {tab: 'app'})}));
onClick('tabs', 'button', ({dataset: {key}}) => choose(key === 'now' ? {tab: key, selection: null} : {tab: key}));
onClick('table', '[data-sort]', ({dataset}) => choose({sort: dataset.sort}));
onClick('table', '[data-pid]', row => {
  const pid = Number(row.dataset.pid);
  choose({focus: pid === chosen.focus?.pid ? null : {pid, name: `${row.firstChild.title} (pid ${pid})`}});
});
onClick('more', 'button', () => choose({allRows: true}));
onClick('clear', 'button', clear);
onClick('zoom', 'button', () => {
  const {since, until} = chosen.selection;
  choose({zoom: {since: Math.min(since, until - SHORTEST_ZOOM_S), until}, selection: null});
});
byId('filter').addEventListener('input', ({target}) => choose({filter: target.value.trim()}));
byId('unlock').addEventListener('submit', event => {
  event.preventDefault();
  setToken(byId('token').value);
  byId('token').value = '';
  unlock();
});
addEventListener('hashchange', () => {
  if ((readFragment().get('view') === 'compact') !== compact) location.reload();
  else unlock();
});
addEventListener('keydown', ({key}) => key === 'Escape' && clear());
addEventListener('resize', drawPlots);
document.addEventListener('visibilitychange', () => wake());
setInterval(() => staleness() && !document.hidden && draw(), REFRESH_MS);
draw();
run();
