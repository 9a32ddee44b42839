// Keeps the parts of a page marked data-refresh up to date, while the page is visible.

const interval = 1000 * (document.querySelector('[data-every]')?.dataset.every ?? 1);
// A flash message stays at least this long, and goes once the page has changed.
const readingTime = 5000;
const regions = root => [...root.querySelectorAll('[data-refresh]')];
const served = new Map(regions(document).map(region => [region.id, region.innerHTML]));
const [changed, offline] = ['changed', 'offline'].map(id => document.getElementById(id));
let movedOn = false, submitted = null;

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: 'medium', timeStyle: 'short' });
  for (const time of document.querySelectorAll('time')) time.textContent = format.format(new Date(time.dateTime));
}

const beingFilledIn = region => [...region.querySelectorAll('input:not([type=hidden]), textarea')].some(field => field.value);

// Reports whether the region is up to date afterwards.
function update(fresh) {
  const region = document.getElementById(fresh.id);
  if (!region || served.get(fresh.id) === fresh.innerHTML) return true;
  movedOn ||= region.closest('main') !== null;
  if ('held' in region.dataset || beingFilledIn(region)) return false;
  served.set(fresh.id, fresh.innerHTML);
  region.replaceWith(fresh);
  showLocalTimes();
  return true;
}

async function look() {
  const reply = await fetch(location.href, { headers: { 'X-Refresh': '1' } }).catch(() => null);
  const text = await reply?.text().catch(() => null);
  if (submitted) return;
  // A device that was signed out keeps nothing on its screen.
  if (reply?.status === 403) return location.reload();
  const page = new DOMParser().parseFromString(text ?? '', 'text/html');
  // A proxy answers with a page of its own while the daemon is away.
  offline.hidden = page.getElementById('tabs') !== null;
  changed.hidden = !regions(page).map(update).includes(false);
  // Removing the message would move what is held in place below it.
  if (movedOn && performance.now() > readingTime && !document.querySelector('[data-held]')) document.querySelector('[data-passing]')?.remove();
}

async function refresh() {
  if (!document.hidden) await look();
  setTimeout(refresh, interval);
}

// A second tap would cancel the first one's request.
addEventListener('submit', event => {
  if (event.target.method !== 'post') return;
  if (submitted?.form === event.target) return event.preventDefault();
  submitted = event.submitter;
  submitted?.setAttribute('aria-busy', 'true');
  // The page is still here after the server's timeout only if the user stopped the request.
  setTimeout(() => { submitted?.removeAttribute('aria-busy'); submitted = null; }, 50_000);
});
addEventListener('pageshow', event => event.persisted && location.reload());

// This is how the console's bare address finds the way back here.
localStorage.home = new URL('.', location).pathname;

showLocalTimes();
setTimeout(refresh, interval);
