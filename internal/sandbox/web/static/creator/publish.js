import { $, $$, append, config, html, query, send, twin } from '../dom.js';
import { showArticleStart } from './article.js';
import { showForm } from './form.js';
import { imagePart, imageTypes, onFiles, videoPart, videoTypes } from './media.js';
import { main, shopRights } from './shell.js';

const tabs = {
  video: { label: '上传视频', button: '上传视频', accept: videoTypes, part: videoPart },
  image: { label: '上传图文', button: '上传图片', accept: imageTypes, part: imagePart },
  article: { label: '写长文' },
  audio: { label: '发播客' },
};
const header = append(main, html`<div class="header-tabs"></div>`);
const content = append(main, html`<div class="upload-content"></div>`);

function open(tab) {
  for (const node of $$('.creator-tab', header)) node.classList.toggle('active', node.textContent === tab.label);
  if (tab === tabs.article) return showArticleStart(content);
  if (!tab.part) return content.replaceChildren('沙盒里没有这个功能');
  content.innerHTML = html`<input class="upload-input" type="file" accept="${tab.accept}" ${tab === tabs.image && 'multiple'}>
    <button class="upload-button primary">${tab.button}</button>`;
  $('button', content).onclick = () => $('input', content).click();
  onFiles($('input', content), files => showForm(tab.part, files));
}

for (const tab of Object.values(tabs)) {
  const node = append(header, html`<div class="creator-tab"><span class="title">${tab.label}</span></div>`);
  node.onclick = () => open(tab);
  twin(node, `creator-tab-${tab.label}`, { offScreen: true });
  twin(node, `creator-tab-${tab.label}`);
}
if (config.FormerShop) send(shopRights);
open(tabs[query.get('target')] ?? tabs.video);
