import { $, $$, append, config, coverIfAsked, html, whenNearEnd } from '../dom.js';
import { askPermission } from './permission.js';
import { apiHost, call, main, say } from './shell.js';
import { modal } from './widgets.js';

// A tab's place is its number in the request, and the tab_status it lists.
const tabs = ['全部', '已发布', '审核中', '未通过', '定时发布'];
const header = append(main, html`<div class="header-tabs">${tabs.map(label => html`<div class="manager-tab">${label}</div>`)}</div>`);
const content = append(main, html`<div class="content"></div>`);
let list;

function open(tab) {
  list = { tab, cursor: 0, notes: [], loading: false };
  $$('.manager-tab').forEach((node, i) => node.classList.toggle('active', i === tab));
  content.replaceChildren();
  loadMore();
}

async function loadMore() {
  const mine = list;
  if (mine.loading || mine.cursor === -1) return;
  mine.loading = true;
  const response = await call(`/api/galaxy/v2/creator/note/user/posted?tab=${mine.tab}&page=${mine.cursor}`);
  mine.loading = false;
  if (mine !== list) return;
  if (!response.data?.notes) return say(response.msg);
  const { notes, tags, page } = response.data;
  mine.cursor = page;
  mine.notes.push(...notes);
  if (mine.tab === 0 && tags.length) header.firstElementChild.textContent = `全部 ${tags[0].notes_count}`;
  notes.forEach(drawCard);
}

function drawCard(note) {
  const status = [note.sticky && '置顶', note.permission_msg, note.tab_status > 1 && tabs[note.tab_status]];
  const card = append(content, html`<div class="note-card"><img loading="lazy" src="${note.images_list[0].url}">
    <div class="note-card__body">
      <div class="note-card__title">${note.display_title || '无笔记标题'}</div><div class="note-card__time">${note.time}</div>
      <div class="status">${status.filter(Boolean).join(' ')}</div>
    </div>
    <div class="note-card__actions"></div></div>`);
  if (note.tab_status === 3 && (list.tab === 3 || !config.AdviceOnlyInTab)) {
    append($('.status', card), html`<span class="advice-link">查看修改建议</span>`).onclick = () => showAdvice(note);
  }
  drawActions($('.note-card__actions', card), note);
  if (!config.NoImpression) card.dataset.impression = JSON.stringify({ noteTarget: { type: 'NoteTarget', value: { noteId: note.id } } });
  $('.note-card__action-btn--del', card).onclick = () =>
    confirmDelete(config.WrongDeleteDialog ? list.notes.find(other => other.display_title.slice(0, 10) !== note.display_title.slice(0, 10)) : note);
}

// The dialog opens before its text has arrived.
async function showAdvice(note) {
  const dialog = modal('audit-modal', '笔记审核详情', html`<p>《${note.display_title}》</p><p class="reason"></p>
    <div class="modal-footer"><button>去申诉</button> <button class="primary">去修改</button></div>`);
  for (const button of $$('button', dialog)) button.onclick = () => navigator.sendBeacon('/_sandbox/press/dialog');
  $('.reason', dialog).textContent = (await call(`/api/galaxy/sandbox/rejection?note_id=${note.id}`)).data ?? '';
}

// The buttons have no text, and only delete has a class of its own.
function drawActions(bar, note) {
  const permission = { press: () => askPermission(note, () => open(list.tab)) };
  const pin = note.permission_code === 1
    ? { modifier: 'disabled' }
    : { press: () => call(`/api/galaxy/creator/sns/note/top?note_id=${note.id}&sticky=${Number(!note.sticky)}`, '') };
  const edit = { press: () => location.assign(`/publish/update?id=${note.id}&noteType=${note.type}`) };
  const actions = [...config.PinFirst ? [pin, permission] : [permission, pin], edit, { modifier: 'del' }];
  if (config.FiveButtons) actions.unshift({ press: () => modal('', '推广笔记', html`<button class="primary">确定</button>`) });
  for (const { modifier, press } of actions) {
    append(bar, html`<span class="note-card__action-btn ${modifier && `note-card__action-btn--${modifier}`}"></span>`).onclick = press;
  }
}

async function confirmDelete(note) {
  const gateway = `${apiHost}/web_api/sns/capa/postgw`;
  const allowed = await call(`${gateway}/permission/validate`, { note_id: note.id, function_type: 'delete' });
  if (!allowed.success) return say(allowed.msg);
  const dialog = append(document.body, html`<div class="backdrop"><div class="modal-container dialog">
    <h3 class="modal-title">删除笔记</h3>
    <p class="modal-content">删除后将无法恢复，确定要删除《${note.display_title.slice(0, 10) || '无笔记标题'}》这篇笔记吗</p>
    <div class="modal-footer"><button class="cancel-button">取消</button> <button class="confirm-button primary">确定</button></div></div></div>`);
  $('.cancel-button', dialog).onclick = () => dialog.remove();
  $('.confirm-button', dialog).onclick = async () => {
    dialog.remove();
    const response = await (config.DeleteByQuery
      ? call(`${gateway}/note/delete?note_id=${note.id}`, '')
      : call(`${gateway}/note/delete`, { note_id: note.id }));
    say(response.success ? '删除成功' : response.msg);
    if (response.success) open(list.tab);
  };
}

$$('.manager-tab').forEach((node, tab) => node.onclick = () => open(tab));
whenNearEnd(content, loadMore);
if (config.ManagerOnlyByLink) await leaveUntilLinked();
open(0);
coverIfAsked();

function leaveUntilLinked() {
  const path = location.pathname;
  history.replaceState(null, '', '/new/home');
  return new Promise(resolve => $(`nav a[href="${path}"]`).onclick = event => {
    event.preventDefault();
    history.pushState(null, '', path);
    resolve();
  });
}
