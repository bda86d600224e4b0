// Headless Chromium, driven through its DevTools protocol on a pair of pipes.

import {spawn} from 'node:child_process';
import {EventEmitter, once} from 'node:events';
import {mkdtempDisposableSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';

const WAIT_LIMIT_MS = 60_000;
const FLAGS = [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
  '--disable-background-networking', '--disable-component-update', '--use-mock-keychain',
  '--remote-debugging-pipe',
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []), // It does not start as root without this.
];

// Returns the first truthy result.
export async function until(probe, what = probe) {
  for (const start = performance.now(); performance.now() - start < WAIT_LIMIT_MS; await sleep(25)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`never came true: ${what}`);
}

export class Browser extends EventEmitter {
  #profile = mkdtempDisposableSync(join(tmpdir(), 'chromium-'));
  #child = spawn('chromium', [...FLAGS, `--user-data-dir=${this.#profile.path}`],
                 {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
  #exited = once(this.#child, 'exit');
  #lastId = 0;

  constructor() {
    super();
    let unread = '';
    this.#child.stdio[4].setEncoding('utf8').on('data', chunk => {
      const messages = (unread + chunk).split('\0');
      unread = messages.pop();
      for (const message of messages.map(text => JSON.parse(text)))
        this.emit(message.id ? `reply ${message.id}` : `event ${message.sessionId}`, message);
    });
  }

  async send(method, params = {}, sessionId = undefined) {
    const id = ++this.#lastId;
    this.#child.stdio[3].write(`${JSON.stringify({id, method, params, sessionId})}\0`);
    const gone = this.#exited.then(() => [{error: {message: 'Chromium has ended'}}]);
    const [{result, error}] = await Promise.race([once(this, `reply ${id}`), gone]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  // Each tab has storage of its own.
  async open(url, {width = 1200, height = 900, scale = 1, scheme = 'light', zone = 'UTC'} = {}) {
    const {browserContextId} = await this.send('Target.createBrowserContext');
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank', browserContextId});
    const {sessionId} = await this.send('Target.attachToTarget', {targetId, flatten: true});
    const tab = new Tab(this, sessionId, browserContextId);
    for (const domain of ['Runtime', 'Log', 'Network']) await tab.send(`${domain}.enable`);
    await tab.send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: scale, mobile: false});
    await tab.send('Emulation.setEmulatedMedia', {features: [{name: 'prefers-color-scheme', value: scheme}]});
    await tab.send('Emulation.setTimezoneOverride', {timezoneId: zone});
    await tab.send('Page.navigate', {url});
    return tab;
  }

  async [Symbol.asyncDispose]() {
    await this.send('Browser.close').catch(() => {}); // It may end before it replies.
    await this.#exited;
    this.#profile.remove();
  }
}

class Tab {
  faults = []; // exceptions, and what the Content Security Policy refused
  requests = [];
  #browser;
  #sessionId;
  #contextId;

  constructor(browser, sessionId, contextId) {
    this.#browser = browser;
    this.#sessionId = sessionId;
    this.#contextId = contextId;
    browser.on(`event ${sessionId}`, ({method, params}) => {
      if (method === 'Runtime.exceptionThrown') this.faults.push(params.exceptionDetails.exception.description);
      if (method === 'Log.entryAdded' && params.entry.source === 'security') this.faults.push(params.entry.text);
      if (method === 'Network.requestWillBeSent') this.requests.push(params.request.url);
    });
  }

  send(method, params) {
    return this.#browser.send(method, params, this.#sessionId);
  }

  // Calls the function in the page.
  async evaluate(code, ...args) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate',
      {expression: `(${code})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true});
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  // The text of each visible match, as it is laid out: a row's cells have tabs between them.
  texts(selector) {
    return this.evaluate(selector => [...document.querySelectorAll(selector)]
      .filter(element => element.checkVisibility()).map(element => element.innerText ?? element.textContent), selector);
  }

  async sees(selector, pattern) {
    let seen;
    await until(async () => pattern.test((seen = (await this.texts(selector)).join('\n'))))
      .catch(cause => Promise.reject(new Error(`${selector} is not ${pattern} but:\n${seen}`, {cause})));
  }

  #box(selector) {
    return until(() => this.evaluate(selector => {
      const element = document.querySelector(selector);
      element?.scrollIntoView({block: 'nearest'});
      return element?.checkVisibility() && element.getBoundingClientRect().toJSON();
    }, selector), `${selector} is there`);
  }

  // `from` and `to` are shares of the element's width.
  async #mouse(selector, ...steps) {
    const {left, top, width, height} = await this.#box(selector);
    for (const [type, share, button = 'left'] of steps)
      await this.send('Input.dispatchMouseEvent',
                      {type, button, clickCount: 1, x: left + share * width, y: top + height / 2});
  }

  hover(selector, at) {
    return this.#mouse(selector, ['mouseMoved', at, 'none']);
  }

  drag(selector, from, to) {
    return this.#mouse(selector, ['mousePressed', from], ['mouseMoved', to], ['mouseReleased', to]);
  }

  click(selector) {
    return this.drag(selector, 0.5, 0.5);
  }

  async type(selector, text) {
    await this.click(selector);
    await this.send('Input.insertText', {text});
  }

  async [Symbol.asyncDispose]() {
    await this.#browser.send('Target.disposeBrowserContext', {browserContextId: this.#contextId});
  }
}
