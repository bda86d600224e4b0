// Values for people, as gpuprocctl prints them. Unknown is a dash.

export const DASH = '–';
const JOULES_PER_WH = 3600;

const known = format => (value, ...rest) => (value == null ? DASH : format(value, ...rest));

// What is too small to show is not shown as nothing.
function fixed(value, decimals) {
  const least = 10 ** -decimals;
  return value > 0 && value < least / 2 ? `<${least.toFixed(decimals)}` : value.toFixed(decimals);
}

const significant = value => fixed(value, value === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);

export const percent = known(value => `${fixed(value, value === 0 || value >= 99.95 ? 0 : 1)}%`);
export const watts = known(value => `${significant(value)} W`);
export const megahertz = known(value => `${value.toFixed(0)} MHz`);
export const celsius = known(value => `${value.toFixed(0)} °C`);
export const count = known(String);

export const bytes = known(value => {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1024;
  return `${unit ? significant(value) : value.toFixed(0)} ${units[unit]}`;
});

// In the unit that suits the largest, so that a table has one unit.
export const energy = known((joules, largest = joules) => {
  if (largest >= 1000 * JOULES_PER_WH) return `${significant(joules / 1000 / JOULES_PER_WH)} kWh`;
  if (largest >= JOULES_PER_WH) return `${significant(joules / JOULES_PER_WH)} Wh`;
  return `${significant(joules)} J`;
});

export const duration = known(seconds => {
  if (seconds > 0 && seconds < 0.9995) return `${fixed(seconds * 1000, 0)} ms`;
  if (seconds < 59.95) return `${Number(seconds.toPrecision(3))} s`;
  const [unit, per, large, small] =
    seconds < 3599.5 ? [1, 60, 'm', 's'] : seconds < 172770 ? [60, 60, 'h', 'm'] : [3600, 24, 'd', 'h'];
  const total = Math.round(seconds / unit);
  const rest = total % per ? ` ${String(total % per).padStart(2, '0')}${small}` : '';
  return `${Math.floor(total / per)}${large}${rest}`;
});

const minutes = {hour: '2-digit', minute: '2-digit', hourCycle: 'h23'};
const clockFormat = new Intl.DateTimeFormat(undefined, minutes);
const secondsFormat = new Intl.DateTimeFormat(undefined, {...minutes, second: '2-digit'});
const dayFormat = new Intl.DateTimeFormat(undefined, {month: 'short', day: 'numeric'});

export const clock = (time, withSeconds) => (withSeconds ? secondsFormat : clockFormat).format(time * 1000);
export const day = time => dayFormat.format(time * 1000);
export const moment = (time, now) => (day(time) === day(now) ? '' : `${day(time)} `) + clock(time, true);

// Control characters and overrides of direction could make one name look like another.
export const name = text => (text ?? '').replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, '?');
