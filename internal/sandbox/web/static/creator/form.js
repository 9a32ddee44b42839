// The publish form, which appears once a file has been chosen, or a note has been loaded for editing.
import { $, $$, append, config, coverIfAsked, html, send, sleep } from '../dom.js';
import { loadText, mountEditor, readEditor } from './editor.js';
import { wireMentions } from './mentions.js';
import { drawSettings } from './settings.js';
import { apiHost, call, main, say, shopRights } from './shell.js';
import './submit.js';
import { wireTopics } from './topics.js';
import { modal } from './widgets.js';

const maxTitle = 20, maxBody = 1000, maxTopics = 10;
const successSeconds = 5;
const textDelay = 400;
const termsInterval = 400;

const titleLength = title => Math.ceil(title.split('').reduce((sum, unit) => sum + (unit > '\x7f' || unit === '^' ? 2 : 1), 0) / 2);

// note is set for a note that is edited, and article for a long article.
export function showForm(mediaPart, files, note, article) {
  main.replaceChildren();
  const page = append(main, html`<div class="publish-page"><div class="publish-page-content">
    <div class="panel media"></div>
    <div class="panel">
      <div class="title-container"><div class="d-input"><input class="d-text" type="text" placeholder="填写标题会有更多赞哦"></div><div></div></div>
      <div class="edit-container"><div class="tiptap-container"></div><button id="topicBtn">话题</button><div></div></div>
    </div>
    <div class="publish-page-content-setting-header">内容设置</div>
    <div class="panel settings publish-page-content-setting-content"></div>
    <input type="file" style="display: none;" accept=".pdf,.doc,.docx,.ppt,.pptx">
    <xhs-publish-btn is-publish="true" is-save-draft="${String(!note)}" submit-text="发布" save-text="暂存离开" submit-disabled="false" submit-loading="false" save-disabled="false"></xhs-publish-btn>
    </div><div class="phone-preview"><h4></h4><div></div></div></div>`);
  const title = $('.title-container input', page), body = $('.tiptap-container', page), bar = $('xhs-publish-btn', page);

  const chosen = drawSettings($('.settings', page), on => bar.setAttribute('submit-text', on ? '定时发布' : '发布'), { ...note?.settings, isArticle: Boolean(article) });
  const media = mediaPart($('.media', page), files, busy => {
    bar.setAttribute('submit-disabled', busy);
    $('.original-wrapper', page)?.style.setProperty('pointer-events', busy ? 'none' : '');
  });
  mountEditor(body);
  wireTopics(body);
  wireMentions(body);
  if (article) {
    title.value = article.title;
    loadText(body, article.summary ?? '');
    if (config.AskLocation) askForLocation();
  }
  if (note) {
    title.value = note.title;
    // The old text arrives after the form, and replaces whatever has been typed.
    sleep(config.Fades ? textDelay : 0).then(() => loadText(body, note.desc, note.topics, note.mentions));
  }
  $('#topicBtn').onclick = () => {
    $('.tiptap', body).focus();
    document.execCommand('insertText', false, '#');
  };

  function refresh() {
    const inTitle = titleLength(title.value), inBody = readEditor(body).length;
    Object.assign($('.title-container', page).lastElementChild, inTitle > maxTitle
      ? { className: 'max_suffix', textContent: `${inTitle}/${maxTitle}` }
      : { className: 'counter', textContent: `${inTitle} / ${maxTitle}` });
    Object.assign($('.edit-container', page).lastElementChild, {
      className: inBody > maxBody ? 'length-error' : 'counter', textContent: `${inBody} /${maxBody}`,
    });
    $('.phone-preview h4').textContent = title.value;
    $('.phone-preview div').replaceChildren(...$$('p', body).filter(p => p.textContent).map(p => p.cloneNode(true)));
  }
  title.oninput = refresh;
  new MutationObserver(refresh).observe(body, { subtree: true, childList: true, characterData: true });
  refresh();

  bar.addEventListener('save', () => say('保存成功'));
  // A second click sends a second request, so that one cannot go unnoticed.
  bar.addEventListener('publish', async () => {
    const text = readEditor(body);
    const problem = config.SubmitToast || media.problem()
      || titleLength(title.value) > maxTitle && `标题最多输入${maxTitle}字哦~`
      || text.length > maxBody && `正文最多支持${maxBody}字`
      || text.topics.length > maxTopics && `最多支持添加${maxTopics}个话题`;
    if (problem) return say(problem);
    if (config.SubmitDialog) return coverIfAsked(true);
    bar.setAttribute('submit-loading', true);
    const request = createRequest(title.value, text, chosen, media, note?.id);
    const response = await (note ? call(`${apiHost}/web_api/sns/capa/postgw/note/update`, request, 'PUT') : call(`${apiHost}/web_api/sns/v2/note`, request));
    bar.setAttribute('submit-loading', false);
    if (!response.success) say(response.msg);
    else if (!note) showSuccess();
    else if (!config.QuietSave) showSaved();
  });
  coverIfAsked();
  if (config.ShopBounce) call(shopRights);
  if (config.TermsOnForm) showTerms();
}

function askForLocation() {
  const dialog = modal('', '获取你的位置', html`<p>允许后可以推荐附近的地点。</p><button class="primary">允许</button>`);
  $('button', dialog).onclick = () => navigator.sendBeacon('/_sandbox/press/dialog');
}

async function showTerms() {
  const terms = append(document.body, html`<div class="backdrop"><div class="d-modal dialog">
    <h3>创作服务协议</h3><p>请阅读并同意示例条款。</p><button class="primary">同意并继续</button></div></div>`);
  $('button', terms).onclick = () => navigator.sendBeacon('/_sandbox/press/dialog');
  while ((await send('/api/galaxy/sandbox/terms')).data) await sleep(termsInterval);
  terms.remove();
}

function createRequest(title, { desc, topics, mentions }, chosen, media, id = '') {
  const binds = {
    version: 1, noteId: 0, bizType: chosen.postTime ? 13 : 0,
    notePostTiming: chosen.postTime ? { postTime: chosen.postTime + config.WrongTime / 1e6 } : { postTime: config.EmptyPostTime && '' },
    [chosen.isArticle ? 'noteSketchCollectionBind' : 'noteCollectionBind']: { id: chosen.collection ?? '' },
    userDeclarationBind: chosen.declaration && { origin: chosen.declaration },
    optionRelationList: chosen.original ? [{ type: 'ORIGINAL_STATEMENT' }] : [],
  };
  return {
    common: {
      type: media.type, note_id: id, title, desc, post_loc: chosen.place || {},
      ats: config.DropMentions ? [] : mentions.map(({ userId, nickname }) => ({ user_id: userId, nickname, name: nickname })),
      hash_tag: topics.map(({ id, name, link }) => ({ id, name, link, type: 'topic' })),
      privacy_info: { op_type: 1, type: config.WrongVisibility ? Number(!chosen.privacy) : chosen.privacy, user_ids: [] },
      goods_info: chosen.goods.length ? { sandbox_goods: chosen.goods } : {},
      business_binds: JSON.stringify(binds),
    },
    ...media.payload(),
  };
}

function showSaved() {
  history.pushState(null, '', '/publish/editSuccess');
  main.innerHTML = html`<div class="notice"><h1>更新成功</h1></div>`;
  setTimeout(() => location.assign('/new/note-manager'), successSeconds * 1000);
}

function showSuccess() {
  history.pushState(null, '', '/publish/success?source=official&bind_status=not_bind');
  main.innerHTML = html`<div class="notice success-container"><h1>发布成功</h1><p>${successSeconds} 秒后返回发布页</p></div>`;
  setTimeout(() => location.assign('/publish/publish?source=official&published=true'), successSeconds * 1000);
}
