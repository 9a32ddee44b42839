import { $, append, config, html } from '../dom.js';

export const offered = control => !config.Missing?.includes(control);

const indicator = kind => html`<span class="d-${kind}-simulator unchecked"></span><input type="checkbox" tabindex="-1">`;

export const checkbox = label => html`<div class="d-checkbox d-clickable">${indicator('checkbox')}${label}</div>`;

export const switchCard = label => html`<div class="custom-switch-wrapper"><div class="custom-switch-card">
  <span class="has-tips">${label}</span>
  <div class="custom-switch-switch"><div class="d-switch d-clickable">${indicator('switch')}</div></div></div></div>`;

// setChecked and onToggle work on both switches and checkboxes.
export function setChecked(control, on) {
  $('input', control).checked = on;
  control.firstElementChild.classList.toggle('checked', on);
  control.firstElementChild.classList.toggle('unchecked', !on);
}

export function onToggle(control, changed) {
  control.onclick = () => {
    const on = !control.firstElementChild.classList.contains('checked');
    setChecked(control, on);
    changed(on);
  };
}

// floating shows markup beside box, and blocks the rest of the page until a
// click elsewhere. It returns the node and the function that closes it.
export function floating(box, markup) {
  const shield = append(document.body, html`<div class="popup-shield"></div>`);
  const node = append(document.body, markup);
  const fitsBelow = box.bottom + node.offsetHeight + 80 < innerHeight;
  node.style.left = `${box.left}px`;
  if (fitsBelow) node.style.top = `${Math.max(box.bottom, 0)}px`;
  else node.style.bottom = `${Math.max(innerHeight - box.top, 0)}px`;
  const close = () => {
    shield.remove();
    node.remove();
    removeEventListener('keydown', onKey);
  };
  const onKey = event => event.key === 'Escape' && close();
  addEventListener('keydown', onKey);
  shield.onclick = close;
  return [node, close];
}

export const popover = (anchor, content) => floating(anchor.getBoundingClientRect(), html`<div class="d-popover menu">${content}</div>`);

// modal opens a dialog and returns its backdrop. dismissed runs if it is closed with the cross.
export function modal(className, title, content, dismissed) {
  const mask = append(document.body, html`<div class="d-modal-mask backdrop"><div class="d-modal dialog ${className}">
    <div class="d-modal-header"><h3>${title}</h3><span class="d-modal-close d-clickable">×</span></div>
    <div class="d-modal-content">${content}</div></div></div>`);
  $('.d-modal-close', mask).onclick = () => {
    mask.remove();
    dismissed?.();
  };
  return mask;
}
