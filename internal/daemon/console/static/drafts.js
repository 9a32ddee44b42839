// The page of one draft.
import { fieldsOf, isChanged, keepTyping, submitInPlace } from './typing.js';

// showOutcome reloads the page, which shows a form's outcome at its top.
function showOutcome() {
  history.scrollRestoration = 'manual';
  scrollTo(0, 0);
  location.reload();
}

// addPhotos sends the chosen photos one at a time. It goes on after a photo that is refused, and stops if the connection fails.
async function addPhotos(chooser) {
  const status = document.getElementById('upload');
  const headers = { 'X-Csrf-Token': chooser.form.elements.csrf.value };
  const photos = [...chooser.files];
  const problems = [];
  let addedCount = 0;
  chooser.disabled = true;
  for (const [i, photo] of photos.entries()) {
    status.textContent = chooser.dataset.sending.replace('#', `${i + 1}/${photos.length}`);
    const address = `${chooser.dataset.action}?name=${encodeURIComponent(photo.name)}`;
    const response = await fetch(address, { method: 'POST', headers, body: photo }).catch(() => null);
    if (response?.ok) {
      addedCount++;
    } else if (response?.headers.get('Content-Type')?.startsWith('text/plain')) {
      problems.push(await response.text());
    } else {
      problems.push(chooser.dataset.failed);
      break;
    }
  }
  status.textContent = problems.join(' ');
  chooser.value = '';
  chooser.disabled = false;
  if (addedCount === 0) return;
  // Reloading shows the new photos, but clears the status, so show any problems in an alert first.
  if (problems.length > 0) alert(status.textContent);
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
// Posting uses the saved draft, so block it while the edit form has unsaved changes.
document.querySelector('[data-needs-saving]')?.addEventListener('submit', event => {
  const unsaved = fieldsOf(document.getElementById('edit')).find(isChanged);
  if (!unsaved) return;
  event.preventDefault();
  event.stopPropagation();
  unsaved.setCustomValidity(event.target.dataset.needsSaving);
  unsaved.reportValidity();
  setTimeout(() => unsaved.setCustomValidity(''), 3000);
});
