// The table of processes or apps: of the newest window, or of a range.

import {byId, html, show} from './dom.js';
import * as format from './format.js';
import {lacksApps} from './report.js';

const column = (key, title, text, help) => ({key, title, text, help});
const ESTIMATE = "Its share of the GPU's measured energy: an estimate";
const FOOTPRINT = 'Footprint, as in Activity Monitor. It leaves out weights mapped from a file';
const RESIDENT = 'Pages in RAM, mapped files included';
const HIGHEST_MEMBER = "That of the app's highest process, not of them all together";

const IDENTITY = [column('app', 'App'), column('pid', 'PID')];
const NOW = [
  column('gpu_percent', 'GPU', format.percent),
  column('gpu_power_w', 'GPU power', format.watts, ESTIMATE),
  column('cpu_percent', 'CPU', format.percent, '100% is one core'),
  column('cpu_power_w', 'CPU power', format.watts),
  column('memory_bytes', 'Memory', format.bytes, FOOTPRINT),
  column('resident_bytes', 'Resident', format.bytes, RESIDENT),
  column('gpu_memory_bytes', 'GPU memory', format.bytes),
  column('threads', 'Threads', format.count),
];
const RANGE = [
  column('energy_j', 'Energy', format.energy, 'GPU, CPU and Neural Engine'),
  column('gpu_time_s', 'GPU time', format.duration),
  column('gpu_energy_j', 'GPU energy', format.energy, ESTIMATE),
  column('cpu_time_s', 'CPU time', format.duration),
  column('cpu_energy_j', 'CPU energy', format.energy),
  column('ane_energy_j', 'ANE energy', format.energy, 'Neural Engine, which is known for apps only'),
  column('gpu_percent_max', 'GPU peak', format.percent),
  column('memory_bytes_max', 'Peak memory', format.bytes, FOOTPRINT),
  column('resident_bytes_max', 'Peak resident', format.bytes, RESIDENT),
];
// These columns take room only if a row passes the test.
const SELDOM_TELLING = {ane_energy_j: row => row.ane_energy_j > 0, resident_bytes_max: row => row.maps_much};
const ENERGY_PARTS = ['gpu_energy_j', 'cpu_energy_j', 'ane_energy_j'];

// Where only a part of a row's energy is known, that part.
function amount(row, key) {
  if (key !== 'energy_j' || row[key] != null) return row[key];
  return ENERGY_PARTS.reduce((sum, part) => sum + (row[part] ?? 0), 0) || null;
}

const tag = (text, title) => html('span', {class: 'tag', title}, text);

function nameCell(row, {byApp, compact}) {
  const name = format.name(row.name) || format.DASH;
  const script = !byApp && row.script ? format.name(row.script) : null;
  const isRemainder = !byApp && row.pid == null;
  return html('td', {class: 'text', title: script ? `${name} ${script}` : name},
              html('bdi', {}, compact && script ? script : name),
              !compact && script && html('bdi', {class: 'dim'}, script),
              isRemainder && tag('app', 'What this app used beyond its tracked processes'),
              row.end_time != null && tag('exited', format.moment(row.end_time, 0)));
}

function valueCell(row, {key, text}, table) {
  const value = amount(row, key);
  if (value == null) {
    const reason = table.unavailable[`process.${key}`] ?? table.unavailable[key];
    return html('td', {class: 'dim', title: reason ?? 'Unknown'}, format.DASH);
  }
  if (row[key] == null)
    return html('td', {title: 'At least this: a part is unknown'}, `${text(value, table.largestJ)}+`);
  if (row.maps_much && key.startsWith('memory_bytes')) {
    const resident = format.bytes(row[key.replace('memory', 'resident')]);
    const title = `${resident} is in RAM, of which its footprint is only ${text(value)}`;
    return table.compact ? html('td', {title}, `${resident}*`)
      : html('td', {title}, tag('+ mapped'), ` ${text(value)}`);
  }
  const stands = row.maps_much && key.startsWith('resident_bytes');
  return html('td', {class: value === 0 ? 'dim' : null},
              stands ? html('b', {}, text(value)) : text(value, table.largestJ));
}

function shareCell(row, {basis, whole}) {
  const value = amount(row, basis);
  if (value == null || !whole) return html('td', {class: 'dim'}, format.DASH);
  const percent = (100 * value) / whole;
  const bar = html('span', {class: 'bar'});
  bar.style.setProperty('--share', `${percent.toFixed(1)}%`);
  return html('td', {}, format.percent(percent), row[basis] == null && '+', bar);
}

// The share follows the column that it is a share of.
function withShare(table, cell, share) {
  return table.columns.flatMap(each =>
    table.wholes && each.key === table.basis ? [cell(each), share()] : [cell(each)]);
}

function bodyRow(row, table) {
  const identity = table.identity.map(({key}) =>
    html('td', {class: key === 'app' ? 'text dim' : 'dim'}, html('bdi', {}, format.name(String(row[key] ?? '')))));
  const chosen = row.pid != null && row.pid === table.focusPid;
  return html('tr', {'data-pid': table.compact ? null : row.pid, class: chosen ? 'focus' : null},
              nameCell(row, table), ...identity,
              ...withShare(table, each => valueCell(row, each, table), () => shareCell(row, table)));
}

function sumRow(label, row, table) {
  const cell = each => (table.wholes[each.key] ? valueCell(row, each, table) : html('td'));
  return html('tr', {}, html('td', {class: 'text', title: label, colspan: 1 + table.identity.length}, label),
              ...withShare(table, cell, () => shareCell(row, table)));
}

function footRows(summary, table) {
  const rest = {};
  const total = {};
  for (const [key, {listed, whole, kind}] of Object.entries(summary.wholes)) {
    total[key] = kind === 'listed' && whole === 0 ? null : whole;
    rest[key] = kind === 'listed' ? null : whole - listed < whole * 1e-4 ? 0 : whole - listed;
  }
  const any = row => table.columns.some(({key}) => amount(row, key) > 0);
  const hasEveryApp = summary.scope === 'apps' && !lacksApps(summary);
  const ofMachine = hasEveryApp && summary.wholes.energy_j.kind === 'machine';
  const restLabel = ofMachine ? 'The rest (display and so on)'
    : hasEveryApp ? 'The rest' : 'The rest (unlisted processes and so on)';
  return [
    any(summary.other) && sumRow('All others', summary.other, table),
    any(rest) && sumRow(restLabel, rest, table),
    sumRow(ofMachine ? 'Whole machine' : 'Total', total, table),
  ];
}

function headRow(table) {
  const heading = ({key, title, help}, kind) =>
    html('th', {class: kind, title: table.byApp && key.endsWith('_max') ? HIGHEST_MEMBER : help, scope: 'col',
                'aria-sort': key !== table.sort ? null : ['name', 'app', 'pid'].includes(key) ? 'ascending' : 'descending'},
         html('button', {'data-sort': key}, title));
  return html('tr', {}, heading(column('name', table.byApp ? 'App' : 'Process'), 'text'),
              ...table.identity.map(each => heading(each, each.key === 'app' ? 'text' : null)),
              ...withShare(table, each => heading(each), () => html('th', {scope: 'col'}, 'Share')));
}

// `result` is a snapshot, a summary or, while there is nothing true to show, null.
export function drawTable(result, options) {
  if (!result) return show(byId('table'), []);
  const {processes: rows, wholes, unavailable} = result;
  const isKnown = ({key}) => rows.some(row => amount(row, key) != null);
  const tells = ({key}) => key === options.sort || !(key in SELDOM_TELLING) || rows.some(SELDOM_TELLING[key]);
  const known = (wholes ? RANGE : NOW).filter(isKnown).filter(tells);
  const columns = options.compact
    ? known.filter(({key}) => ['gpu_percent', 'cpu_percent', 'memory_bytes'].includes(key)) : known;
  const basis = [options.sort, 'gpu_time_s', 'cpu_time_s'].find(key => wholes?.[key]?.whole > 0);
  const table = {...options, columns, unavailable, wholes, basis, whole: wholes?.[basis]?.whole,
                 identity: options.byApp || options.compact ? [] : IDENTITY.filter(isKnown),
                 largestJ: Math.max(0, ...rows.map(row => amount(row, 'energy_j')))};
  const empty = `No ${options.filtered ? 'matching ' : ''}process was active.`;
  show(byId('table'), rows.length === 0 ? [html('caption', {class: 'dim'}, empty)] : [
    html('thead', {}, headRow(table)),
    html('tbody', {}, ...rows.map(row => bodyRow(row, table))),
    wholes && html('tfoot', {}, ...footRows(result, table)),
    options.compact && rows.some(row => row.maps_much) &&
      html('caption', {class: 'dim footnote'}, '* resident, mapped files included'),
  ]);
}
