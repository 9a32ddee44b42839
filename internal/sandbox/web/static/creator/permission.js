// The note manager's dialog for who sees a note. Escape does not close it, and it stays in the page once closed.
import { $, $$, config, html } from '../dom.js';
import { apiHost, call, say } from './shell.js';
import { modal, popover } from './widgets.js';

// The codes of the last two are not known.
const choices = { 公开可见: 0, 仅自己可见: 1, 仅互关好友可见: 4, 部分人可见: 98, 部分人不可见: 99 };

export function askPermission(note, changed) {
  let privacy = note.permission_code;
  const dialog = modal('permission-modal', '权限设置', html`
    <div class="perm-select-wrapper d-select-content">${Object.keys(choices).find(label => choices[label] === privacy)}</div>
    <p class="modal-footer"><button>取消</button> <button class="primary">确定</button></p>`);
  const select = $('.perm-select-wrapper', dialog);
  const fade = () => dialog.style.cssText = 'opacity: 0; pointer-events: none;';
  select.onclick = () => {
    const [menu, close] = popover(select, html`<div class="d-options-wrapper">${Object.keys(choices).map(label => html`<div class="custom-option">${label}</div>`)}</div>`);
    menu.style.zIndex = 60;
    for (const option of $$('.custom-option', menu)) {
      option.onclick = () => {
        privacy = choices[select.textContent = option.textContent];
        close();
      };
    }
  };
  $('button', dialog).onclick = fade;
  $('.primary', dialog).onclick = async () => {
    fade();
    const sent = config.WrongVisibility ? Number(!privacy) : privacy;
    const response = await call(`${apiHost}/web_api/sns/v1/note/privacy?note_id=${note.id}&privacy=${sent}&user_ids=&source=2`, '');
    say(response.data?.msg ?? response.msg);
    if (response.success) changed();
  };
}
