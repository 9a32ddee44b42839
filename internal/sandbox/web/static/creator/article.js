// The steps of a long article before the publish form: the editor, and the choice of a template.
import { $, $$, append, config, html, sleep, wait } from '../dom.js';
import { mountArticleEditor, readArticle } from './articleeditor.js';
import { showForm } from './form.js';
import { cardsPart } from './media.js';
import { apiHost, call, main, say } from './shell.js';

const api = path => `${apiHost}/web_api/sns/v6/creator/long_text/${path}?_proxy_timeout=600000`;
const maxLength = 10000;
const drawingStartDelay = 60;

export function showArticleStart(content) {
  content.innerHTML = html`<button class="new-btn primary">新的创作</button> <button>导入链接</button><p>长文合集 <span>新建长文合集</span></p>`;
  $('.new-btn', content).onclick = showEditor;
}

function showEditor() {
  main.innerHTML = html`<div class="article-page panel">
    <textarea class="d-text d-textarea-shadow" placeholder="输入标题" aria-hidden="true"></textarea>
    <textarea class="d-text" maxlength="64" placeholder="输入标题"></textarea>
    <div class="editor-toolbar"></div><div class="rich-editor-content"></div>
    <xhs-publish-btn submit-text="一键排版" submit-disabled="false"></xhs-publish-btn></div>`;
  const body = $('.rich-editor-content');
  mountArticleEditor($('.editor-toolbar'), body);
  $('xhs-publish-btn').addEventListener('publish', () => {
    const article = { title: $('textarea[maxlength]').value, cards: readArticle(body) };
    if (!article.title || !article.cards.length) say('请输入标题和正文');
    else if (article.cards.reduce((sum, block) => sum + (block.text?.length ?? 0), 0) > maxLength) say(`正文最多支持${maxLength}字`);
    else showTemplates(article);
  });
}

async function showTemplates(article) {
  main.innerHTML = html`<div class="article-page panel"><h3>选择模板</h3><div class="hint drawing"></div>
    <div class="template-list">${[1, 2, 3].map(() => html`<div class="template-card"><div class="template-title"></div></div>`)}</div>
    <div class="modal-footer"><button>暂存离开</button> <button class="primary next">下一步</button></div></div>`;
  const [summary, preview] = await Promise.all([
    call(api('edit/summary/generate'), { content: JSON.stringify(article) }),
    call(api('template/preview'), { article_content: JSON.stringify(article) }),
  ]);
  if (!preview.success) return say(preview.msg);
  let cards, turn = 0;

  // For a moment after a click, 下一步 still goes on with the cards of the template before.
  async function choose(template, node) {
    const mine = ++turn;
    for (const other of $$('.template-card')) other.classList.toggle('selected', other === node);
    await sleep(drawingStartDelay);
    if (mine !== turn) return;
    cards = undefined;
    $('.drawing').textContent = '笔记图片生成中，请稍后…';
    const response = await call(api('article/images'), {
      article_content: JSON.stringify({ config: { colorMap: {}, cover: {}, themeId: template.id }, ...article }), album_id: template.id,
    });
    await wait(config.ArticleDrawing);
    if (mine !== turn) return;
    $('.drawing').textContent = '';
    if (response.success) cards = response.data.article_images;
    else say(response.msg);
  }

  $('.template-list').replaceChildren();
  for (const template of preview.data.templates) {
    const node = append($('.template-list'), html`<div class="template-card"><div class="template-title">${template.name}</div></div>`);
    node.onclick = () => choose(template, node);
  }
  $('.template-card').click();
  $('.next').onclick = () => {
    if (!cards) return;
    turn++;
    showForm(cardsPart, cards, undefined, { title: article.title, summary: summary.data?.summary });
  };
}
