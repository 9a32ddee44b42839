// Stores the user's unsaved text in the browser, until the server has it.

// The value of each field as the server sent it.
const served = new Map();

const normalized = text => text.replaceAll('\r\n', '\n').trim();
const servedValue = field => field.localName === 'select' ? field.querySelector('[selected]')?.value ?? '' : field.defaultValue;
const keyOf = field => `typed ${field.form.dataset.kept} ${field.name}`;

export const fieldsOf = form => [...form.elements].filter(field => field.name && field.type !== 'hidden' && field.localName !== 'button');

export const isChanged = field => normalized(field.value) !== normalized(served.get(field));

// keepTyping stores each changed field with the value that it started from, and restores those that were never saved.
export function keepTyping(form) {
  for (const field of fieldsOf(form)) {
    served.set(field, servedValue(field));
    const earlier = JSON.parse(localStorage.getItem(keyOf(field)));
    field.value = earlier?.typed ?? served.get(field);
    if (isChanged(field)) {
      const hasConflict = form.dataset.conflict && normalized(earlier.from) !== normalized(served.get(field));
      const text = hasConflict ? `${form.dataset.conflict}\n${served.get(field)}` : form.dataset.restored;
      field.after(Object.assign(document.createElement('span'), { className: 'notice warn text', textContent: text }));
    } else {
      localStorage.removeItem(keyOf(field));
    }
    field.addEventListener('input', () => isChanged(field)
      ? localStorage.setItem(keyOf(field), JSON.stringify({ typed: field.value, from: served.get(field) }))
      : localStorage.removeItem(keyOf(field)));
  }
}

export function forgetTyping(form) {
  for (const field of fieldsOf(form)) localStorage.removeItem(keyOf(field));
}

// submitInPlace sends a form without leaving the page, so that a lost connection leaves the text on the screen.
// It calls done with the response and the button. With redirect set to 'manual', the page that the form leads to is not loaded.
export function submitInPlace(form, redirect, done) {
  let isSending = false;
  form.addEventListener('submit', async event => {
    event.preventDefault();
    event.stopPropagation();
    if (isSending) return;
    isSending = true;
    const button = event.submitter ?? form.querySelector('button');
    button.setAttribute('aria-busy', 'true');
    const body = new URLSearchParams(new FormData(form));
    if (button.name) body.set(button.name, button.value);
    const address = button.getAttribute('formaction') ?? form.action;
    const response = await fetch(address, { method: 'POST', body, redirect }).catch(() => null);
    if (response?.status === 403) location.reload();
    else if (response?.ok || response?.type === 'opaqueredirect') await done(response, button);
    else document.getElementById('offline').hidden = false;
    isSending = false;
    button.removeAttribute('aria-busy');
  });
}
