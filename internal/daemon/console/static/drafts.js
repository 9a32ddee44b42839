// The page of one draft. What the user types stays in the browser until the server has it.

const offline = document.getElementById('offline');
const normalized = text => text.replaceAll('\r\n', '\n').trim();
const fieldsOf = form => [...form.elements].filter(field => field.name && field.type !== 'hidden' && field.localName !== 'button');
// The value of each field as the server sent it.
const served = new Map();

function servedValue(field) {
  return field.localName === 'select' ? field.querySelector('[selected]')?.value ?? '' : field.defaultValue;
}

const isChanged = field => normalized(field.value) !== normalized(served.get(field));

function notice(text) {
  return Object.assign(document.createElement('span'), { className: 'notice warn text', textContent: text });
}

// keepTyping stores each changed field with the value that it started from, and restores those that were never saved.
function keepTyping(form) {
  for (const field of fieldsOf(form)) {
    const key = `draft ${form.dataset.kept} ${field.name}`;
    served.set(field, servedValue(field));
    const store = () => isChanged(field)
      ? localStorage.setItem(key, JSON.stringify({ typed: field.value, from: served.get(field) }))
      : localStorage.removeItem(key);
    const earlier = JSON.parse(localStorage.getItem(key));
    field.value = earlier?.typed ?? served.get(field);
    if (isChanged(field)) {
      const hasConflict = form.dataset.conflict && normalized(earlier.from) !== normalized(served.get(field));
      field.after(notice(hasConflict ? `${form.dataset.conflict}\n${served.get(field)}` : form.dataset.restored));
    } else {
      localStorage.removeItem(key);
    }
    field.addEventListener('input', store);
  }
}

// submitInPlace sends a form without leaving the page, so that a lost connection leaves the text on the screen.
function submitInPlace(form) {
  let isSending = false;
  form.addEventListener('submit', async event => {
    event.preventDefault();
    event.stopPropagation();
    if (isSending) return;
    isSending = true;
    event.submitter?.setAttribute('aria-busy', 'true');
    const body = new URLSearchParams(new FormData(form));
    const reply = await fetch(form.action, { method: 'POST', body, redirect: 'manual' }).catch(() => null);
    if (reply?.type === 'opaqueredirect' || reply?.status === 403) {
      // The outcome is shown at the top of the page.
      history.scrollRestoration = 'manual';
      scrollTo(0, 0);
      return location.reload();
    }
    offline.hidden = isSending = false;
    event.submitter?.removeAttribute('aria-busy');
  });
}

// addPhotos sends the chosen photos one at a time, so that those before a failure are kept.
async function addPhotos(chooser) {
  const status = document.getElementById('upload');
  const headers = { 'X-Csrf-Token': chooser.form.elements.csrf.value };
  const photos = [...chooser.files];
  chooser.disabled = true;
  for (const [i, photo] of photos.entries()) {
    status.textContent = chooser.dataset.sending.replace('#', `${i + 1}/${photos.length}`);
    const address = `${chooser.dataset.action}?name=${encodeURIComponent(photo.name)}`;
    const reply = await fetch(address, { method: 'POST', headers, body: photo }).catch(() => null);
    if (!reply?.ok) {
      const isOurs = reply?.headers.get('Content-Type')?.startsWith('text/plain');
      status.textContent = isOurs ? await reply.text() : chooser.dataset.failed;
      chooser.value = '';
      chooser.disabled = false;
      return;
    }
  }
  location.reload();
}

for (const form of document.querySelectorAll('[data-kept]')) {
  keepTyping(form);
  submitInPlace(form);
}
document.getElementById('photos')?.addEventListener('change', event => addPhotos(event.target));
for (const button of document.querySelectorAll('[data-confirm]')) {
  button.addEventListener('click', event => confirm(button.dataset.confirm) || event.preventDefault());
}
// Posting uses the saved draft, which lacks any correction that is only typed.
document.querySelector('[data-needs-saving]')?.addEventListener('submit', event => {
  const unsaved = fieldsOf(document.getElementById('edit')).find(isChanged);
  if (!unsaved) return;
  event.preventDefault();
  event.stopPropagation();
  unsaved.setCustomValidity(event.target.dataset.needsSaving);
  unsaved.reportValidity();
  setTimeout(() => unsaved.setCustomValidity(''), 3000);
});
