// Each comment is answered in place, so that the list never moves.
import { forgetTyping, keepTyping, submitInPlace } from './typing.js';

// showOutcome copies a comment's state from the page that its form led to.
async function showOutcome(card, response, button) {
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').getElementById(card.id);
  card.querySelector('.failure').replaceChildren(...fresh?.querySelector('.failure').childNodes ?? []);
  card.querySelector('.state').replaceChildren(...fresh?.querySelector('.state').childNodes ?? []);
  card.querySelector('.undo').hidden = fresh !== null;
  if (button.matches('.dismiss') && !fresh) forgetTyping(button.form);
}

// The clipboard API is missing on plain HTTP and in WeChat's browser, so use execCommand, which works everywhere.
function copy(button) {
  const field = button.form.elements.text;
  // A read-only field does not open the phone's keyboard when it is selected.
  field.readOnly = true;
  field.select();
  field.setSelectionRange(0, field.value.length);
  if (document.execCommand('copy')) button.textContent = button.form.dataset.copied;
  field.readOnly = false;
  button.focus();
}

for (const card of document.querySelectorAll('.comment')) {
  const form = card.querySelector('form');
  if (card.querySelector('.closed .done')) forgetTyping(form);
  keepTyping(form);
  submitInPlace(form, 'follow', (response, button) => showOutcome(card, response, button));
  form.querySelector('.copy').addEventListener('click', event => copy(event.target));
}
