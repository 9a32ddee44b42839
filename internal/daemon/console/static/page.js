// Keeps the parts of a page marked data-refresh up to date, while the page is visible.

const interval = 1000 * (document.querySelector('[data-every]')?.dataset.every ?? 1);
// A flash message stays at least this long, and is then removed once the page has changed.
const readingTime = 5000;
const regions = root => [...root.querySelectorAll('[data-refresh]')];
const served = new Map(regions(document).map(region => [region.id, region.innerHTML]));
const [changed, offline] = ['changed', 'offline'].map(id => document.getElementById(id));
let hasChanged = false, submitted = null;

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: 'medium', timeStyle: 'short' });
  for (const time of document.querySelectorAll('time')) time.textContent = format.format(new Date(time.dateTime));
}

const beingFilledIn = region => [...region.querySelectorAll('input:not([type=hidden]), textarea')].some(field => field.value);

// Replaces a region with its fresh version, unless it is marked data-held or is being filled in. Reports whether it is now up to date.
function update(fresh) {
  const region = document.getElementById(fresh.id);
  if (!region || served.get(fresh.id) === fresh.innerHTML) return true;
  hasChanged ||= region.closest('main') !== null;
  if ('held' in region.dataset || beingFilledIn(region)) return false;
  served.set(fresh.id, fresh.innerHTML);
  region.replaceWith(fresh);
  showLocalTimes();
  return true;
}

async function fetchAndUpdate() {
  const response = await fetch(location.href, { headers: { 'X-Refresh': '1' } }).catch(() => null);
  const text = await response?.text().catch(() => null);
  if (submitted) return;
  // Reload if this device was signed out, so that nothing stays on its screen.
  if (response?.status === 403) return location.reload();
  const page = new DOMParser().parseFromString(text ?? '', 'text/html');
  // While the daemon is down, a proxy may answer with its own page, so check for the console's tabs.
  offline.hidden = page.getElementById('tabs') !== null;
  changed.hidden = !regions(page).map(update).includes(false);
  // Keep the message if a region is marked data-held, since removing the message would move that region.
  if (hasChanged && performance.now() > readingTime && !document.querySelector('[data-held]')) document.querySelector('[data-passing]')?.remove();
}

async function refresh() {
  if (!document.hidden) await fetchAndUpdate();
  setTimeout(refresh, interval);
}

// Ignore a second tap, which would cancel the first tap's request.
addEventListener('submit', event => {
  if (event.target.method !== 'post') return;
  if (submitted?.form === event.target) return event.preventDefault();
  submitted = event.submitter;
  submitted?.setAttribute('aria-busy', 'true');
  // If the page is still here after the server's timeout, the user stopped the request, so allow another submit.
  setTimeout(() => { submitted?.removeAttribute('aria-busy'); submitted = null; }, 50_000);
});
addEventListener('pageshow', event => event.persisted && location.reload());

// Save the secret path, so that standalone.html can redirect here from the console's address without that path.
localStorage.home = new URL('.', location).pathname;

showLocalTimes();
setTimeout(refresh, interval);
