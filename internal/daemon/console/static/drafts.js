// The page of one draft.
import { fieldsOf, isChanged, keepTyping, submitInPlace } from './typing.js';

// showOutcome reloads the page, which shows a form's outcome at its top.
function showOutcome() {
  history.scrollRestoration = 'manual';
  scrollTo(0, 0);
  location.reload();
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
      // The page does not show the photos that were saved before this one.
      if (i > 0) {
        alert(status.textContent);
        break;
      }
      chooser.value = '';
      chooser.disabled = false;
      return;
    }
  }
  location.reload();
}

for (const form of document.querySelectorAll('[data-kept]')) {
  keepTyping(form);
  submitInPlace(form, 'manual', showOutcome);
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
