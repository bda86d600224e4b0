// What is said around a range's table: the charge lost, the machine's energy, and what is left out.

import {byId, html, show} from './dom.js';
import * as format from './format.js';

const TOTAL_LABELS = {
  system_energy_j: "The machine's energy", gpu_energy_j: 'GPU energy', cpu_energy_j: 'CPU energy',
  gpu_time_s: 'GPU time',
};

// By more than the edges of windows explain.
const fallsShort = (measured, covered) => measured < covered * 0.99;

// Apps are read once a minute, so the newest is always missing. This is more than that explains.
export const lacksApps = ({apps_measured_s, covered_s}) => apps_measured_s < covered_s * 0.9;

const fact = (title, value, remark) =>
  html('div', {}, html('dt', {}, title), html('dd', {}, html('b', {}, value), remark));

function batteryFact({from_percent: from, to_percent: to}) {
  const charge = value => `${Number(value.toFixed(1))}%`;
  if (Math.abs(from - to) < 0.05) return fact('Battery', charge(to), 'unchanged');
  return fact(to < from ? 'Charge lost' : 'Charge gained', charge(Math.abs(from - to)),
              `${charge(from)} to ${charge(to)}`);
}

function facts({battery, totals, measured_s, system, covered_s, from, to, unavailable}) {
  const energy = (title, key) => fact(title, format.energy(totals[key]),
    totals[key] == null ? `energy unknown: ${unavailable[key] ?? 'it was not measured'}`
      : `${format.watts(totals[key] / measured_s[key])} mean`);
  const throttled = system.gpu_throttled_percent?.avg;
  return [
    battery && batteryFact(battery),
    energy('Whole machine', 'system_energy_j'),
    totals.gpu_energy_j != null && energy('GPU', 'gpu_energy_j'),
    totals.cpu_energy_j != null && energy('CPU', 'cpu_energy_j'),
    throttled > 0 && fact('Throttled', format.percent(throttled), 'of the time'),
    to - from - covered_s > 2 && fact('Asleep', format.duration(to - from - covered_s)),
  ];
}

function coverage(summary) {
  const {scope, apps_measured_s, covered_s} = summary;
  if (scope === 'gpu')
    return html('p', {class: 'warning'}, 'The list covers only processes that have a GPU client, ' +
                'and jobs. Others, such as a build or a backup, are missing from it.');
  if (scope === 'all')
    return html('p', {}, 'The list covers every process that lived long enough to be sampled.');
  if (!fallsShort(apps_measured_s, covered_s))
    return html('p', {}, "The list covers every app, the system's included.");
  return html('p', {class: lacksApps(summary) ? 'warning' : null},
              `The list covers every app for ${format.duration(apps_measured_s)} of the ` +
              `${format.duration(covered_s)} (apps are read once a minute), and only tracked ` +
              'processes for the remainder.');
}

function shortfalls({totals, measured_s, covered_s}) {
  return Object.entries(TOTAL_LABELS)
    .filter(([key]) => totals[key] != null && fallsShort(measured_s[key], covered_s))
    .map(([key, label]) => html('p', {class: 'warning'}, `${label} is known for only ` +
                                `${format.duration(measured_s[key])} of the ${format.duration(covered_s)}.`));
}

// `result` is as for drawTable.
export function drawReport(result) {
  const isRange = result?.covered_s > 0;
  show(byId('facts'), isRange ? facts(result) : []);
  show(byId('notes'), [
    ...(isRange ? [coverage(result), ...shortfalls(result)] : []),
    result?.processes.some(row => row.maps_much) &&
      html('p', {}, "“+ mapped”: the footprint leaves out mapped files, such as a model's " +
           'weights. The resident size includes them.'),
  ]);
}
