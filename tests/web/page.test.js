// The page in Chromium. page_test.c runs this, and names the recordings.

import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createInterface} from 'node:readline';
import {test} from 'node:test';
import {Browser, until} from './browser.js';

const {BUILD_ROOT, TMPDIR, DEMO, HOSTILE, HALVES} = process.env;
const ROWS = 'tbody tr';
const GPU = '[data-metric=gpu_percent] b';

await using browser = new Browser();
let sockets = 0;

function start(socket, program, ...args) {
  const child = spawn(`${BUILD_ROOT}/${program}`, args,
                      {stdio: ['ignore', 'pipe', 'inherit'], env: {...process.env, GPUPROC_SOCKET: socket}});
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGCONT');
    child.kill();
    assert.deepEqual(await exited, [0, null]);
  };
  return {child, stop, [Symbol.asyncDispose]: stop};
}

// Serves the recording, played to its end, or without one a socket that has no daemon yet.
async function serve(recording) {
  const socket = `${TMPDIR}/page-${++sockets}`;
  const server = start(socket, 'client/gpuprocctl', 'serve', '--listen', '0',
                       ...(recording ? ['--replay', recording] : []));
  const {value: url} = await createInterface(server.child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(url, 'serve did not start');
  const token = readFileSync(`${socket}.token`, 'utf8').trim();
  return {...server, socket, url, token, link: `${url}#token=${token}`};
}

function pageTest(name, {recording, fragment = '', ...window}, look) {
  return test(name, async () => {
    await using site = await serve(recording);
    await using tab = await browser.open(site.link + fragment, window);
    await look(tab, site);
    assert.deepEqual(tab.faults, []);
    for (const url of tab.requests)
      assert.ok(url.startsWith(site.url) && !url.includes(site.token), url);
  });
}

const fitsAcross = tab =>
  tab.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth);

await pageTest('shows the present, and that it is simulated', {recording: HALVES}, async tab => {
  await tab.sees(ROWS, /^late\t8\t50\.0%\t30\.0 W\t[^\n]*$/);
  await tab.sees(GPU, /^75\.0%$/);
  await tab.sees('#simulated', /Simulated/);
  await tab.sees('[data-metric=cpu_power_w] b', /^–$/);
  await tab.sees('#unknown', /CPU power/);
  assert.equal(await tab.evaluate(() => location.hash), '');
  await tab.hover('.plot', 0.25);
  await tab.sees(GPU, /^50\.0%$/);
});

await pageTest('gives the table of a dragged range', {recording: HALVES}, async tab => {
  await tab.sees(ROWS, /late/);
  await tab.drag('.plot', 10.5 / 60, 40.5 / 60);
  await tab.sees('#range', /^00:00:10 to 00:00:40 · 30 s$/);
  await tab.sees(ROWS, /^early\s*exited\t7\t200 J\t10 s\t66\.7%.*\nlate\t8\t300 J\t5 s\t33\.3%.*$/);
  await tab.click('[data-sort=energy_j]');
  await tab.sees(ROWS, /^late\t8\t300 J\t20\.0%/);

  await tab.drag('.plot', 20.5 / 60, 5.5 / 60);
  await tab.sees(ROWS, /^early\s*exited\t7\t150 J\t[^\n]*$/);
  await tab.click('#zoom');
  await tab.sees('#clear, #zoom', /^Clear$/);
  await tab.sees('#range', /^00:00:05 to 00:00:20/);
  await tab.click('#clear');
  await tab.sees('#range', /· 1m$/);
  await tab.type('#filter', ' EAR');
  await tab.sees(ROWS, /^early[^\n]*$/);
  await tab.sees('tfoot', /All others\t900 J/);
});

await pageTest('reads energy by app from the top down', {recording: DEMO}, async tab => {
  await tab.click('[data-key=unplugged]');
  await tab.sees('#range', /^02:39:00 to 03:37:00/);
  await tab.sees('#facts', /^Charge lost\s+56%.*\s+Whole machine\s+55\.9 Wh/);
  await tab.sees(ROWS, /^Terminal\t34\.2 Wh\t61\.1%.*\nbackupd\t1\.38 Wh/);
  await tab.sees('tfoot', /^The rest \(display and so on\)\t17\.2 Wh.*\nWhole machine\t55\.9 Wh\t100%/);
  await tab.sees('#notes', /covers every app/);
  const shares = (await tab.texts('tbody tr, tfoot tr:first-child')).map(row => parseFloat(row.split('\t')[2]));
  assert.ok(Math.abs(shares.reduce((sum, share) => sum + share) - 100) < 0.5, String(shares));
});

await pageTest('does not blame the display for apps that it cannot see', {recording: HALVES, fragment: '&tab=app'}, async tab => {
  await tab.sees('tfoot', /^The rest \(unlisted processes and so on\)\t1800 J.*\nTotal\t3000 J/);
  await tab.sees('#notes', /covers only processes that have a GPU client/);
});

await pageTest('marks sleep and throttling, and fits a phone', {recording: DEMO, width: 375}, async tab => {
  await tab.sees('.plot text.asleep', /Asleep/);
  assert.notDeepEqual(await tab.texts('.plot rect.throttled'), []);
  await tab.click('[data-key=process]');
  await tab.sees('tfoot', /Whole machine/);
  assert.ok(await fitsAcross(tab));
});

await pageTest('keeps hostile names as text', {recording: HOSTILE, width: 700}, async tab => {
  for (const key of ['app', 'process', 'now']) {
    await tab.click(`[data-key=${key}]`);
    await tab.sees('th:first-child, tfoot', {app: /^App\n/, process: /^Process\n/, now: /^Process$/}[key]);
    const names = await tab.texts('td:first-child bdi');
    for (const name of ['<img src=x onerror=document.title=1>', '</td><script>document.title=1</script>',
                        '?[31mred', 'gpj.?txt?', '模型 🚀', '__proto__'])
      assert.ok(names.includes(name), `${name} is not among ${names}`);
  }
  await tab.click('[data-pid="100"] td');
  await tab.sees('.reading.focus', /<img src=x.*\(pid 100\)/);
  await tab.sees('#machine', /^<img src=x/);
  assert.equal(await tab.evaluate(() => document.querySelector('main img, #machine *, body script')), null);
  assert.equal(await tab.evaluate(() => document.title), 'gpuproc');
  assert.ok(await fitsAcross(tab));
});

await pageTest('has a compact view that fits its window', {recording: DEMO, fragment: '&view=compact', width: 320, height: 400}, async tab => {
  await tab.sees(ROWS, /^train\.py\t60\.9%.*\nqwen.*\t19\.8 GiB\*/);
  await tab.sees('#simulated', /Simulated/);
  assert.ok(await fitsAcross(tab));
  assert.ok(await tab.evaluate(() => document.documentElement.scrollHeight <= innerHeight));
});

await pageTest('shows no old figure as the present', {}, async (tab, site) => {
  const isLive = async () => {
    await tab.sees('#state', /Live/);
    await tab.sees('[data-metric=memory_used_bytes] b', /iB/);
  };
  const isBlank = async cause => {
    await tab.sees('#trouble', cause);
    await tab.sees('.reading b, #table', /^[–\s]*$/);
  };
  await tab.sees('#trouble', /No data/);
  for (const interrupt of [daemon => daemon.stop(), daemon => daemon.child.kill('SIGSTOP')]) {
    await using daemon = start(site.socket, 'daemon/gpuprocd');
    await isLive();
    await interrupt(daemon);
    await isBlank(/daemon/);
  }
  await site.stop();
  await isBlank(/serves this page does not answer/);
});

await test('asks for the token, and remembers it', async () => {
  await using site = await serve(HALVES);
  await using tab = await browser.open(site.url);
  await tab.type('#token', 'not-the-token-of-this-server');
  await tab.click('#unlock button');
  await tab.sees('#refused', /did not accept/);
  assert.deepEqual(await tab.texts(ROWS), []);
  await tab.type('#token', ` ${site.token} `);
  await tab.click('#unlock button');
  await tab.sees(ROWS, /late/);

  const asked = tab.requests.length;
  await tab.send('Page.reload');
  await until(() => tab.requests.slice(asked).includes(`${site.url}main.js`));
  await tab.sees(ROWS, /late/);
});
