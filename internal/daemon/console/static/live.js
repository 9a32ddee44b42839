// Shows the browser's page, and passes on what the user does to it, in order and unchanged.

const [live, nothing, frame, address, keys, zoom, map] =
  ['live', 'nothing', 'frame', 'address', 'keys', 'zoom', 'map'].map(id => document.getElementById(id));
const screen = frame.parentElement, [miniature, outline] = map.children;
const namedKeys = /^(Enter|Escape|Backspace|Tab|Delete|Home|End|Page(Up|Down)|Arrow(Left|Right|Up|Down))$/;
const frameDelayMs = 120, idleDelayMs = 700, maxBatch = 100;

// The tab that the picture shows, and the tab's size in its own pixels.
let shown = null;
// The view is centred once on each tab, as soon as the tab shows any content.
let centred = false;

async function showFrame() {
  const response = await fetch('live/frame');
  if (!response.ok) return false;
  live.hidden = response.status === 204;
  nothing.hidden = !live.hidden;
  if (live.hidden) return false;
  const picture = await response.blob();
  const previous = frame.src;
  frame.src = miniature.src = URL.createObjectURL(picture);
  await Promise.all([frame.decode(), miniature.decode()]).finally(() => URL.revokeObjectURL(previous));
  const [width, height] = response.headers.get('X-Size').split(' ').map(Number);
  if (shown?.tab !== response.headers.get('X-Tab')) centred = false;
  centred ||= centre();
  shown = { tab: response.headers.get('X-Tab'), width, height };
  address.textContent = response.headers.get('X-Address');
  return true;
}

async function watch() {
  const showing = !document.hidden && await showFrame().catch(() => false);
  setTimeout(watch, showing ? frameDelayMs : idleDelayMs);
}

const batches = [];
let sending = false;

async function send(gesture) {
  if (!shown) return;
  const last = batches.at(-1);
  if (last?.tab !== shown.tab || last.gestures.length >= maxBatch) batches.push({ tab: shown.tab, gestures: [] });
  const { gestures } = batches.at(-1);
  // While the pointer only hovers, send only its latest position.
  if (gesture.kind === 'move' && gestures.at(-1)?.kind === 'move') gestures.pop();
  gestures.push(gesture);
  if (sending) return;
  for (sending = true; batches.length > 0;) {
    const request = { method: 'POST', headers: { 'X-Csrf-Token': live.dataset.csrf }, body: JSON.stringify(batches.shift()) };
    await fetch('live/input', request).catch(() => {});
  }
  sending = false;
}

function point(kind, event, more) {
  if (!shown) return;
  const box = frame.getBoundingClientRect();
  send({ kind, x: (event.clientX - box.left) / box.width * shown.width, y: (event.clientY - box.top) / box.height * shown.height, ...more });
}

// The last event of the pressed pointer. It is kept because a pointercancel event has no position.
let pressed = null;

frame.onpointerdown = event => {
  if (!event.isPrimary || event.button !== 0) return;
  frame.setPointerCapture(event.pointerId);
  pressed = event;
  point('down', event);
};
frame.onpointermove = event => {
  if (!event.isPrimary) return;
  pressed &&= event;
  point(pressed ? 'drag' : 'move', event);
};
frame.onpointerup = frame.onpointercancel = event => {
  if (!event.isPrimary || !pressed) return;
  point('up', event.type === 'pointerup' ? event : pressed);
  pressed = null;
  // On a phone the focus would raise the keyboard over the picture.
  if (event.pointerType === 'mouse') keys.focus({ preventScroll: true });
};
frame.oncontextmenu = event => event.preventDefault();
frame.addEventListener('wheel', event => {
  event.preventDefault();
  point('wheel', event, { by: { x: event.deltaX, y: event.deltaY } });
}, { passive: false });

function sendText() {
  if (keys.value) send({ kind: 'text', text: keys.value });
  keys.value = '';
}

keys.addEventListener('input', event => event.isComposing || sendText());
keys.addEventListener('compositionend', sendText);
keys.onkeydown = event => {
  // Safari reports the key that ends a composition only by this code.
  if (event.isComposing || event.keyCode === 229 || !namedKeys.test(event.key)) return;
  event.preventDefault();
  send({ kind: 'key', text: event.key, shift: event.shiftKey });
  if (event.key === 'Escape') keys.blur();
};
for (const button of live.querySelectorAll('[data-key]')) button.onclick = () => send({ kind: 'key', text: button.dataset.key });

// A touch on the picture goes to the page, so the user scrolls the enlarged picture with a miniature of the page.
function lookAt(across, down) {
  screen.scrollTo(across * screen.scrollWidth - screen.clientWidth / 2, down * screen.scrollHeight - screen.clientHeight / 2);
  drawOutline();
}

function drawOutline() {
  const across = pixels => `${100 * pixels / screen.scrollWidth}%`, down = pixels => `${100 * pixels / screen.scrollHeight}%`;
  Object.assign(outline.style, { left: across(screen.scrollLeft), width: across(screen.clientWidth), top: down(screen.scrollTop), height: down(screen.clientHeight) });
}

// Centres the view on the pixels that differ from the page's background, and reports whether there are any.
function centre() {
  const side = 96, canvas = Object.assign(document.createElement('canvas'), { width: side, height: side }).getContext('2d');
  canvas.drawImage(frame, 0, 0, side, side);
  const { data } = canvas.getImageData(0, 0, side, side), green = pixel => data[4 * pixel + 1];
  let across = 0, down = 0, sum = 0;
  for (let pixel = 0; pixel < side * side; pixel++) {
    const weight = (green(pixel) - green(0)) ** 2;
    across += weight * (pixel % side);
    down += weight * Math.floor(pixel / side);
    sum += weight;
  }
  if (sum) lookAt(across / sum / side, down / sum / side);
  return sum > 0;
}

map.onpointerdown = map.onpointermove = event => {
  const box = map.getBoundingClientRect();
  if (event.buttons) lookAt((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
};
screen.onscroll = drawOutline;
zoom.onchange = centre;
const narrow = matchMedia('(max-width: 760px)');
zoom.checked = narrow.matches;
narrow.onchange = () => { zoom.checked = narrow.matches; centre(); };

watch();
