// What the page asks of the server.

const TIMEOUT_MS = 12000;
const MOST_EVENTS = 5000;
// A series starts where its first window ends, which in a sparse recording is a minute in.
const LEAD_S = 60;
const LONGEST_LED_S = 1800;
const EVENT_TYPES = ['sleep', 'on_battery', 'on_mains', 'gpu_recovery'];

export class Refused extends Error {}

// Storage belongs to this port alone, unlike a cookie. A browser may have it switched off.
let token = null;
try {
  token = localStorage.getItem('token');
} catch {}

export const hasToken = () => Boolean(token);

export function setToken(typed) {
  token = typed.replace(/^.*#token=|&.*$|[^!-~]/g, '');
  try {
    localStorage.setItem('token', token);
  } catch {}
}

async function ask(method, params = {}) {
  let response;
  let body;
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  try {
    response = await fetch(`api/${method}?params=${encodeURIComponent(JSON.stringify(params))}`,
                           {headers: {Authorization: `Bearer ${token}`}, signal: abort.signal});
    body = await response.text();
  } catch {
    throw new Error('the gpuprocctl that serves this page does not answer');
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) throw new Refused();
  if (!response.ok) throw new Error(body.trim());
  return JSON.parse(body);
}

// `rows` holds the params that choose the table's rows.
export async function fetchPresent(rows) {
  const askedMs = Date.now();
  const snapshot = await ask('snapshot', rows);
  const [status, unplugged] = await Promise.all([
    ask('status'),
    snapshot.system.on_battery === 1 && ask('events', {types: ['on_battery'], limit: 1}),
  ]);
  return {snapshot, status, unpluggedTime: unplugged.events?.[0]?.time, askedMs};
}

export async function fetchCharts({since, until}, metrics, pid) {
  const range = {since: until - since > LONGEST_LED_S ? since : since - LEAD_S, until};
  const [history, {events}, focus] = await Promise.all([
    ask('history', {...range, metrics}),
    // From the start, since a sleep that began earlier may reach into the range.
    ask('events', {until, types: EVENT_TYPES, limit: MOST_EVENTS}),
    pid != null && ask('history', {...range, pid, metrics: ['gpu_percent', 'cpu_percent']}),
  ]);
  return {since, until, history, events, focus};
}

export const fetchSummary = ({since, until}, rows) => ask('summary', {since, until, ...rows});
