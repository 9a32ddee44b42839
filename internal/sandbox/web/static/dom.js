// Helpers shared by the main site and the creator centre.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
export const sleep = ms => new Promise(done => setTimeout(done, ms));
// config gives its times in nanoseconds.
export const wait = nanoseconds => sleep(nanoseconds / 1e6);
export const query = new URLSearchParams(location.search);
export const config = JSON.parse($('#config')?.textContent ?? '{}');

class Markup extends String {}

function escape(value) {
  if (Array.isArray(value)) return value.map(escape).join('');
  if (value instanceof Markup) return value;
  if (value == null || value === false) return '';
  return String(value).replace(/[&<>"']/g, c => `&#${c.charCodeAt(0)};`);
}

// html is a template tag that escapes every value but its own results.
export const html = (parts, ...values) => new Markup(String.raw({ raw: parts }, ...values.map(escape)));

export function element(markup) {
  const template = document.createElement('template');
  template.innerHTML = markup;
  return document.adoptNode(template.content.firstElementChild);
}

export const append = (parent, markup) => parent.appendChild(element(markup));

export function toast(text, className = 'reds-toast') {
  const node = append(document.body, html`<div class="toast ${className}">${text}</div>`);
  setTimeout(() => node.remove(), 2000);
}

// send makes a request as the page's own code does: a POST if there is a body, even an empty one.
// A lost response comes back as status 0.
export function send(url, body, method = body === undefined ? 'GET' : 'POST') {
  return new Promise(resolve => {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    xhr.withCredentials = true;
    xhr.responseType = 'json';
    xhr.setRequestHeader('X-S', 'sandbox');
    if (body) xhr.setRequestHeader('Content-Type', 'application/json;charset=UTF-8');
    xhr.onloadend = () => resolve({ msg: '网络异常，请稍后重试', ...xhr.response, status: xhr.status });
    xhr.send(body && JSON.stringify(body));
  });
}

function report(node, kind, events) {
  for (const name of events) node.addEventListener(name, () => navigator.sendBeacon(`/_sandbox/press/${kind}`));
}

// twin puts an invisible copy of control before it, in the same place or off the screen.
export function twin(control, kind, { offScreen = false } = {}) {
  const copy = control.cloneNode(true);
  copy.removeAttribute('id');
  copy.removeAttribute('data-hp-bound');
  control.dataset.hpBound = '1';
  if (offScreen) {
    copy.style.cssText = 'position:absolute; left:-9999px; top:-9999px;';
  } else {
    copy.setAttribute('button-hp-installed', '1');
    copy.setAttribute('aria-hidden', 'true');
    copy.dataset.hpKind = kind;
    copy.tabIndex = -1;
    copy.style.cssText = `position:absolute; opacity:1e-05; pointer-events:auto; z-index:-1; margin:0;
      left:${control.offsetLeft}px; top:${control.offsetTop}px; width:${control.offsetWidth}px; height:${control.offsetHeight}px;`;
  }
  report(copy, 'twin', copy.matches('input') ? ['click', 'focus'] : ['click']);
  control.before(copy);
}

// coverIfAsked covers the page with a dialog that no driver can know.
export function coverIfAsked(asked = config.UnknownDialog) {
  if (!asked) return;
  const cover = append(document.body, html`<div class="backdrop surprise-mask">
    <div class="dialog surprise" role="dialog" aria-modal="true"><h3>服务协议更新</h3><p>继续使用即表示你同意新的示例条款。</p>
    <p><input type="text" placeholder="联系邮箱"></p>
    <button>我知道了</button> <button class="primary">确定</button></div></div>`);
  report($('.surprise', cover), 'dialog', ['click']);
  for (const button of $$('button', cover)) button.onclick = () => cover.remove();
}

// whenNearEnd calls more as scroller, an element or the window, nears its end.
export function whenNearEnd(scroller, more) {
  const box = scroller === window ? document.documentElement : scroller;
  const check = () => box.scrollHeight - box.scrollTop - box.clientHeight < 200 && more();
  scroller.addEventListener('scroll', check);
  scroller.addEventListener('wheel', event => event.deltaY > 0 && check(), { passive: true });
}

// oneAtATime ignores calls to task while one is running.
export function oneAtATime(task) {
  let busy = false;
  return async (...args) => {
    if (busy) return;
    busy = true;
    try {
      await task(...args);
    } finally {
      busy = false;
    }
  };
}

// guide covers the page with a tip until its button is pressed, and takes the focus.
export function guide(className, buttonClass, words, dismissed) {
  const cover = append(document.body, html`<div class="backdrop guide-mask ${className}">
    <div class="dialog"><p>${words}</p><button class="${buttonClass}">我知道了</button></div></div>`);
  document.activeElement.blur();
  $('button', cover).onclick = () => {
    dismissed?.();
    cover.remove();
  };
}
