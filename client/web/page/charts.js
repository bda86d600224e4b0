// The charts. They share one time axis, one cursor and one selection.

import {byId, html, show, svg} from './dom.js';
import * as format from './format.js';

const line = (metric, label, colour, text) => ({metric, label, colour, text});
const bare = (reading, label) => ({...reading, label, colour: 'bare'});
const gpuUse = line('gpu_percent', 'GPU', 'gpu', format.percent);
const cpuUse = line('cpu_percent', 'CPU', 'cpu', format.percent);
const gpuPower = line('gpu_power_w', 'GPU', 'gpu', format.watts);
const systemPower = line('system_power_w', 'Machine', 'whole', format.watts);
const gpuClock = line('gpu_freq_mhz', 'GPU', 'gpu', format.megahertz);
const gpuTemperature = line('gpu_temp_c', 'GPU', 'gpu', format.celsius);
const memoryUsed = line('memory_used_bytes', 'Used', 'whole', format.bytes);

// `top` is the least that the axis reaches. `beside` are readings without a line.
const FULL = [
  {title: 'Usage', top: () => 100, lines: [gpuUse, cpuUse]},
  {title: 'Power', top: () => 1,
   lines: [gpuPower, line('cpu_power_w', 'CPU', 'cpu', format.watts), systemPower]},
  {title: 'Clock', top: machine => Math.max(1, ...(machine.gpu_freq_mhz ?? [])), lines: [gpuClock]},
  {title: 'Temperature', top: () => 100,
   lines: [gpuTemperature, line('cpu_temp_c', 'CPU', 'cpu', format.celsius)]},
  {title: 'Memory', top: machine => machine.memory_bytes ?? 1,
   lines: [memoryUsed, line('gpu_memory_bytes', 'GPU', 'gpu', format.bytes)]},
  {title: 'Battery', top: () => 100, optional: true,
   lines: [line('battery_percent', 'Charge', 'cpu', format.percent)]},
];
const COMPACT = [
  {...FULL[0], beside: [bare(gpuClock, 'Clock'), bare(gpuTemperature, 'Temp')]},
  {title: 'Power', top: () => 1, lines: [{...gpuPower, label: 'GPU power'}, systemPower],
   beside: [bare(memoryUsed, 'Memory')]},
];

const THROTTLED = 'gpu_throttled_percent';
const EVENT_LABELS = {on_battery: 'Unplugged', on_mains: 'Plugged in', gpu_recovery: 'GPU reset'};
const TICKS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
                 86400, 172800, 345600];
const DAY_S = 86400;
const LEAST_DRAG_PX = 4;
const LABEL_PX_PER_LETTER = 6;
const HEADROOM_PX = 14; // for labels, clear of the lines

const readingsOf = chart => [...chart.lines, ...(chart.beside ?? [])];

export const chartMetrics = compact =>
  [THROTTLED, ...(compact ? COMPACT : FULL).flatMap(readingsOf).map(({metric}) => metric)];

// The stretches of steps that pass the test, as their first and last index.
function runs(values, test) {
  const found = [];
  values.forEach((value, index) => {
    if (!test(value, index)) return;
    if (found.at(-1)?.[1] === index - 1) found.at(-1)[1] = index;
    else found.push([index, index]);
  });
  return found;
}

const stretches = ({time, step_s}, values, test) =>
  runs(values, test).map(([first, last]) => [time[first] - step_s, time[last]]);

const sleeps = events => events.filter(({type}) => type === 'sleep')
  .map(({time, duration_s}) => [time, time + duration_s]);

function axisTop(least, highest) {
  if (highest <= least * 1.001) return least;
  const unit = 10 ** Math.floor(Math.log10(highest));
  return unit * [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10].find(step => step * unit >= highest * 0.9999);
}

function drawTimeAxis({since, until, width, bottom, x}) {
  const step = TICKS_S.find(seconds => x(since + seconds) >= 78) ?? TICKS_S.at(-1);
  const zone = time => new Date(time * 1000).getTimezoneOffset() * 60;
  const marks = [];
  for (let local = Math.ceil((since - zone(since)) / step) * step; local + zone(since) < until; local += step) {
    const time = local + zone(local + zone(since));
    const text = local % DAY_S ? format.clock(time, step < 60) : format.day(time);
    marks.push(svg('line', {class: 'grid', x1: x(time), x2: x(time), y1: HEADROOM_PX, y2: bottom + 3}));
    if (x(time) > 20 && x(time) < width - 20)
      marks.push(svg('text', {x: x(time), y: bottom + 14, 'text-anchor': 'middle'}, text));
  }
  return marks;
}

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function drawBand({width, bottom, x}, kind, [from, to], label) {
  const [left, right] = [clamp(x(from), 0, width), clamp(x(to), 0, width)];
  if (right <= left) return [];
  const fits = label && right - left > label.length * LABEL_PX_PER_LETTER;
  return [
    svg('rect', {class: kind, x: left, width: Math.max(1, right - left), y: HEADROOM_PX,
                 height: bottom - HEADROOM_PX}),
    fits && svg('text', {class: `label ${kind}`, x: (left + right) / 2, y: (bottom + HEADROOM_PX) / 2 + 4,
                         'text-anchor': 'middle'}, label),
  ];
}

// A step is a mean over its length, so a line runs from the start of its first to the end of its last.
function drawLine({until, bottom, x, y}, {history, values, colour}) {
  let path = '';
  let area = '';
  for (const [first, last] of runs(values, value => value != null)) {
    const left = x(history.time[first] - history.step_s);
    const right = x(Math.min(until, history.time[last]));
    const points = [[left, values[first]]];
    for (let i = first; i <= last; i++)
      points.push([Math.min(right, x(history.time[i] - history.step_s / 2)), values[i]]);
    points.push([right, values[last]]);
    const run = `M${points.map(([at, value]) => `${at.toFixed(1)} ${y(value).toFixed(1)}`).join('L')}`;
    path += run;
    area += `${run}V${bottom}H${left.toFixed(1)}Z`;
  }
  return {area: svg('path', {class: `area ${colour}`, d: area}),
          line: svg('path', {class: `line ${colour}`, d: path})};
}

function drawEvents({since, width, bottom, x}, events, labelled) {
  let freeFrom = 40; // past the axis's label
  return events.filter(({type, time}) => EVENT_LABELS[type] && time > since).flatMap(({type, time}) => {
    const length = EVENT_LABELS[type].length * LABEL_PX_PER_LETTER;
    const left = Math.min(x(time) + 4, width - length);
    const fits = labelled && left >= freeFrom;
    if (fits) freeFrom = left + length;
    return [svg('line', {class: 'event', x1: x(time), x2: x(time), y2: bottom}),
            fits && svg('text', {class: 'label', x: left, y: HEADROOM_PX - 4}, EVENT_LABELS[type])];
  });
}

const drawSelection = (frame, {since, until}) => [
  ...drawBand(frame, 'veil', [frame.since, since]),
  ...drawBand(frame, 'veil', [until, frame.until]),
  ...drawBand(frame, 'selection', [since, until]),
];

function drawPlot(plot, chart, lines, view) {
  const {since, until, history, events} = view.charts;
  const {width, height} = plot.getBoundingClientRect();
  const bottom = height - (view.compact ? 0 : 18);
  const highest = Math.max(0, ...lines.flatMap(({values}) => values));
  const top = axisTop(chart.top(view.machine), highest);
  const x = time => ((time - since) / (until - since)) * width;
  const y = value => bottom - 1 - (value / top) * (bottom - HEADROOM_PX - 2);
  const frame = {since, until, width, bottom, x, y};

  const asleep = sleeps(events);
  const isAwake = time => !asleep.some(([from, to]) => time > from && time - history.step_s < to);
  const lead = lines.find(({values}) => values.some(value => value != null)) ?? lines[0];
  const unknown = stretches(lead.history, lead.values,
                            (value, index) => value == null && isAwake(lead.history.time[index]));
  const throttled = stretches(history, history.series[THROTTLED], value => value > 0);
  const bands = [
    ...throttled.map(span => drawBand(frame, 'throttled', span, 'Throttled')),
    ...asleep.map(span => drawBand(frame, 'asleep', span, 'Asleep')),
    ...unknown.map(span => drawBand(frame, 'unknown', span, 'Unknown')),
    drawBand(frame, 'unknown', [since, Math.min(until, view.heldSince)], 'Not recorded'),
  ];
  const topText = lines[0].text(top).replace(/\.0+ /, ' ');
  show(plot, [
    ...(view.compact ? [] : drawTimeAxis(frame)),
    ...[0, top / 2, top].map(y).map(at => svg('line', {class: 'grid', x2: width, y1: at, y2: at})),
    drawLine(frame, lead).area,
    ...bands.map(([area]) => area),
    ...lines.map(each => drawLine(frame, each).line),
    ...bands.map(([, label]) => label),
    ...drawEvents(frame, events, !view.compact && chart === FULL[0]),
    svg('text', {y: HEADROOM_PX - 4}, topText),
    ...(view.selection ? drawSelection(frame, view.selection) : []),
    view.cursor != null && svg('line', {class: 'cursor', x1: x(view.cursor), x2: x(view.cursor), y2: bottom}),
  ]);
}

function valueAt({history, values}, time) {
  const index = history.time.findIndex(end => end >= time);
  return index >= 0 && time >= history.time[index] - history.step_s ? values[index] : null;
}

function focusLines({charts: {focus}, focusName, system}) {
  if (!focus) return [];
  const metric = system?.gpu_percent == null && focus.series.gpu_percent.every(value => !value)
    ? 'cpu_percent' : 'gpu_percent';
  const label = `${focusName}: ${metric === 'gpu_percent' ? 'GPU' : 'CPU, where 100% is one core'}`;
  return [{...line(null, label, 'focus', format.percent), history: focus, values: focus.series[metric]}];
}

function drawReading(reading, view) {
  const value = view.cursor != null ? valueAt(reading, view.cursor)
    : reading.metric ? view.system?.[reading.metric] : undefined;
  const isBlank = view.cursor == null && !reading.metric;
  return html('div', {class: `reading ${reading.colour}`, 'data-metric': reading.metric,
                      title: value == null ? view.unavailable[reading.metric] : null},
              html('b', {}, isBlank ? '\u200b' : reading.text(value)), html('span', {}, reading.label));
}

function caption({cursor, charts, now, system}) {
  if (cursor == null) return system ? `Figures at ${format.moment(now, charts.until)}` : '';
  const asleep = sleeps(charts.events).some(([from, to]) => cursor > from && cursor < to);
  return `${format.moment(cursor, now)} · ${asleep ? 'asleep' : `mean of ${format.duration(charts.history.step_s)}`}`;
}

// One line for each reason, in place of charts that would be empty.
function explainUnknown(missing, unavailable) {
  const byReason = new Map();
  for (const {title, label, metric} of missing) {
    const reason = unavailable[metric];
    if (reason) byReason.set(reason, [...(byReason.get(reason) ?? []), `${label} ${title.toLowerCase()}`]);
  }
  return [...byReason].map(([reason, labels]) => html('p', {}, `Unknown: ${labels.join(', ')} (${reason}).`));
}

export function drawCharts(view) {
  const {history} = view.charts;
  const withValues = each => ({...each, history, values: history.series[each.metric]});
  const isKnown = ({metric, values}) => view.system?.[metric] != null || values.some(value => value != null);
  const all = view.compact ? COMPACT : FULL;
  const cards = [...byId('charts').children];
  // Before any is drawn, since each one's width depends on which others are there.
  all.forEach((chart, index) => {
    cards[index].hidden = index > 0 && !readingsOf(chart).map(withValues).some(isKnown);
  });
  all.forEach((chart, index) => {
    if (cards[index].hidden) return;
    const [heading, readings, plot] = cards[index].children;
    const focus = index === 0 ? focusLines(view) : [];
    heading.lastChild.textContent = index === 0 ? caption(view) : '';
    show(readings, [...readingsOf(chart).map(withValues), ...focus].map(each => drawReading(each, view)));
    drawPlot(plot, chart, [...chart.lines.map(withValues), ...focus], view);
  });
  const missing = all.filter(({optional}) => !optional)
    .flatMap(({title, lines}) => lines.map(each => ({...withValues(each), title})))
    .filter(each => !isKnown(each));
  show(byId('unknown'), explainUnknown(missing, view.unavailable));
}

// `on` has timeAt(share of the width), point(time or null), drag(range) and drop(range or null).
function listen(plot, on) {
  let start = null;
  const timeOf = event => {
    const {left, width} = plot.getBoundingClientRect();
    return on.timeAt(clamp((event.clientX - left) / width, 0, 1));
  };
  const rangeTo = event => {
    const [since, until] = [start.time, timeOf(event)].sort((a, b) => a - b);
    return Math.abs(event.clientX - start.x) >= LEAST_DRAG_PX && until > since ? {since, until} : null;
  };
  plot.addEventListener('pointerdown', event => {
    if (event.button !== 0 || event.ctrlKey) return;
    start = {x: event.clientX, time: timeOf(event)};
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener('pointermove', event => {
    if (start) on.drag(rangeTo(event));
    on.point(timeOf(event));
  });
  plot.addEventListener('pointerup', event => {
    if (start) on.drop(rangeTo(event));
    start = null;
  });
  plot.addEventListener('pointercancel', () => {
    start = null;
    on.drag(null);
  });
  plot.addEventListener('pointerleave', () => on.point(null));
}

export function createCharts(compact, on) {
  byId('charts').append(...(compact ? COMPACT : FULL).map(({title}) => {
    const plot = svg('svg', {class: 'plot', role: 'img', 'aria-label': `${title} over time`});
    if (!compact) listen(plot, on);
    return html('div', {class: 'chart card'}, html('h2', {}, title, html('span')),
                html('div', {class: 'readings'}), plot);
  }));
}
