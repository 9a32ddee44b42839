// The picture and video parts of the publish form. Each returns what the form
// asks of it: problem() before submitting, and payload() for the request.
import { $, append, config, guide, html, sleep, wait } from '../dom.js';
import { call, say } from './shell.js';
import { modal, offered } from './widgets.js';

export const imageTypes = '.jpg,.jpeg,.png,.webp';
export const videoTypes = '.mp4,.mov,.flv,.f4v,.mkv,.rm,.rmvb,.m4v,.mpg,.mpeg,.ts';
const maxImages = 18, unfoldedImages = 10;
const maxImageBytes = 32 << 20;
const cardInterval = 20;

// upload returns the file's id, or null if it failed.
export async function upload(file, scene, { progress, method = 'PUT' } = {}) {
  const response = await call(`/api/media/v1/upload/creator/permit?biz_name=spectrum&scene=${scene}&file_count=1&version=1&source=web`);
  const permit = response.data?.uploadTempPermits?.[0];
  if (!permit) return null;
  return new Promise(resolve => {
    const xhr = new XMLHttpRequest(), [id] = permit.fileIds;
    xhr.open(method, `https://${permit.uploadAddr}/${id}`);
    xhr.setRequestHeader('X-Cos-Security-Token', permit.token);
    xhr.upload.onprogress = event => progress?.(event.loaded / event.total);
    xhr.onloadend = () => resolve(xhr.status === 200 ? id : null);
    xhr.send(file);
  });
}

// onFiles passes on the chosen files, leaving out those of a type the input does not list.
export function onFiles(input, chosen) {
  input.onchange = () => {
    const listed = file => input.accept.split(',').some(type => type === 'image/*' ? file.type.startsWith('image/') : file.name.toLowerCase().endsWith(type));
    const files = [...input.files].filter(listed);
    if (files.length < input.files.length) say('不支持该文件格式');
    input.value = '';
    if (files.length) chosen(files);
  };
}

// firstFiles are files, or the images that a note already has.
export function imagePart(panel, firstFiles) {
  const list = append(panel, html`<div class="img-upload-area"><div class="img-list">
    <div class="status"></div><div class="img-preview-area"></div><button class="add-image">添加</button>
    <input type="file" hidden multiple accept="${imageTypes}"><input type="file" hidden accept="${imageTypes}"></div></div>`);
  const images = [];
  const editing = !(firstFiles[0] instanceof File), area = $('.img-preview-area', list);
  let queue = Promise.resolve(), guided = localStorage.featureGuideSeen;

  function count() {
    $('.status', list).textContent = `${images.length}/${maxImages}`;
    [...area.children].forEach((tile, i) => $('.img-number', tile)?.replaceChildren(i + 1));
  }

  function wireRemoval(tile, image) {
    $('.close-btn', tile).onclick = () => {
      if (editing && images.length === 1) return say('请至少保留一张图片');
      images.splice(images.indexOf(image), 1);
      tile.remove();
      count();
    };
  }

  function keep({ fileid, url }) {
    const tile = append(area, html`<div class="pr"><div class="img-container"><img class="img preview" src="${url}"><span class="img-number"></span>
      <div class="mask hover-mask">编辑<div class="close-btn hoverShow"></div></div></div></div>`);
    images.push({ id: fileid, img: $('img', tile) });
    wireRemoval(tile, images.at(-1));
    count();
  }

  function fold() {
    area.classList.add('folded');
    append(list, html`<div class="hint">展开所有图片</div>`).onclick = event => {
      area.classList.remove('folded');
      event.target.remove();
    };
  }

  function add(file) {
    if (images.length === maxImages) return say(`最多支持上传${maxImages}张图片`);
    if (file.size > maxImageBytes) return say('图片大小不能超过32MB');
    const tile = append(area, html`<div class="pr"><div class="img-container">
      <img class="img preview" src="${URL.createObjectURL(file)}"><div class="mask prerender">上传中</div></div></div>`);
    const image = { busy: true, img: $('img', tile) };
    images.push(image);
    count();
    // A long list folds. Reports do not say whether its hidden tiles stay in the page.
    if (!editing && images.length > 12) tile.remove();
    queue = queue.then(async () => {
      image.id = await upload(file, 'image');
      image.busy = false;
      $('.mask', tile).outerHTML = image.id
        ? html`<div class="mask hover-mask"><div class="close-btn hoverShow">×</div></div>`
        : html`<div class="mask upload-failed">上传失败<div class="close-btn hoverShow">×</div></div>`;
      wireRemoval(tile, image);
      if (!image.id || guided) return;
      guided = true;
      showGuide(panel);
    });
  }

  onFiles($('input[multiple]', list), files => files.forEach(add));
  $('.add-image', list).onclick = () => $('input[multiple]', list).click();
  firstFiles.forEach(editing ? keep : add);
  if (editing && images.length > unfoldedImages) fold();
  // A failed picture does not stop the form: it is left out silently.
  const uploaded = () => images.filter(image => image.id);
  return {
    type: 'normal',
    problem: () => images.some(image => image.busy) ? '图片上传中，请稍后' : !uploaded().length && '请上传图片',
    payload: () => ({
      video_info: null,
      image_info: {
        images: uploaded().map(({ id, img }) => ({
          file_id: id, width: img.naturalWidth, height: img.naturalHeight,
          metadata: { source: -1 }, stickers: { version: 2, floating: [] }, extra_info_json: '{}',
        })),
      },
    }),
  };
}

// cardsPart shows an article's cards as they arrive. A note that is published earlier loses the rest.
export function cardsPart(panel, cards) {
  const area = $('.img-preview-area', append(panel, html`<div class="img-upload-area"><div class="img-preview-area"></div></div>`));
  const status = append(panel, html`<div class="hint">笔记图片生成中，请稍后…</div>`), shown = [];
  (async () => {
    for (const card of cards) {
      await sleep(cardInterval + config.ArticleDrawing / 1e6 / cards.length);
      append(area, html`<div class="pr"><div class="img-container"><img src="https://sns-na-i2.xhscdn.com/${card.file_id}"></div></div>`);
      shown.push({ ...card, width: 1440, height: 2400 });
    }
    status.remove();
    if (!localStorage.featureGuideSeen) showGuide(panel);
  })();
  return { type: 'normal', problem: () => '', payload: () => ({ video_info: null, image_info: { images: shown } }) };
}

function showGuide(panel) {
  const tip = append(panel, html`<div class="feature-guide" role="dialog">
    <div class="feature-guide__title">图片可以编辑啦，快来试试吧</div><button class="feature-guide__btn">我知道了</button></div>`);
  $('button', tip).onclick = () => {
    localStorage.featureGuideSeen = '1';
    tip.remove();
  };
}

// setBusy is told when the video starts and stops holding up the form.
export function videoPart(panel, [file], setBusy) {
  const progress = append(panel, html`<div class="cover-container"></div>`);
  append(panel, html`<div class="xgplayer-error" style="width:0; height:0; overflow:hidden;">请刷新试试</div>`);
  const cover = offered('cover') ? coverPart(panel) : {};
  const show = fraction => progress.textContent = `上传中 ${Math.min(99, Math.floor(fraction * 100))}% 当前速度 1.0MB/s 取消上传`;
  let id;
  setBusy(true);
  wait(config.VideoPreparation).then(async () => {
    show(0);
    const fileID = await upload(file, 'video', { progress: show });
    progress.innerHTML = html`<span>${file.name}</span> <span class="hint">重新上传</span>`;
    await wait(config.VideoProcessing);
    if (!fileID || config.FailVideo) return append(panel, html`<div class="fail">视频上传失败，请重新上传</div>`);
    id = fileID;
    setBusy(false);
    if (localStorage.coverGuideSeen) return;
    guide('pk-cover-guide-popover', 'pk-cover-guide-confirm', '视频可以PK封面啦，快来试试吧', () => localStorage.coverGuideSeen = '1');
  });
  return {
    type: 'video',
    problem: () => cover.busy && '封面上传中，请稍后',
    payload: () => ({
      image_info: null,
      video_info: { file_id: id, format_width: 0, format_height: 0, composite_metadata: {}, cover: { file_id: cover.id ?? '' } },
    }),
  };
}

export function keptVideoPart(panel, [id]) {
  append(panel, html`<div class="cover-container"><span class="hint">重新上传</span></div>`);
  return { type: 'video', problem: () => '', payload: () => ({ image_info: null, video_info: { file_id: id } }) };
}

function coverPart(panel) {
  const cover = {};
  const preview = append(panel, html`<div class="cover-plugin-preview"><div class="default"></div><div class="artistic-bg hint">推荐封面</div></div>`);
  const tile = $('.default', preview);
  let thumbnail = 'first-frame';
  const draw = () => config.CoverOnCanvas || (tile.style.backgroundImage = `url(https://ci.xiaohongshu.com/${thumbnail})`);
  draw();
  tile.onmouseenter = () => append(tile, html`<div class="cover-edit-entry">编辑封面</div>`).onclick = edit;
  tile.onmouseleave = () => tile.replaceChildren();

  function edit() {
    draw();
    const dialog = modal('main-cover-editor-modal', '设置封面', html`<p><button class="pick">上传图片</button> <span class="hint"></span></p>
      <input type="file" hidden accept="image/*"><div class="modal-footer"><button class="primary">完成</button></div>`);
    let picked;
    $('.pick', dialog).onclick = () => $('input', dialog).click();
    onFiles($('input', dialog), async ([file]) => {
      // Until the picture has loaded, 完成 closes the dialog and keeps the old cover.
      await wait(config.SlowCover);
      picked = file;
      $('.hint', dialog).innerHTML = html`<img height="40" src="${URL.createObjectURL(file)}">`;
    });
    $('.primary', dialog).onclick = () => {
      dialog.remove();
      if (picked) replace(picked);
    };
  }

  async function replace(file) {
    $('.cover-status', panel)?.remove();
    const status = append(panel, html`<div class="cover-status hint">封面上传中</div>`);
    cover.busy = true;
    cover.id = await upload(file, 'image', { method: config.CoverByPost ? 'POST' : 'PUT' });
    cover.busy = false;
    status.textContent = cover.id ? '' : '封面上传失败';
    if (config.StuckCover) cover.id = undefined;
    if (cover.id) thumbnail = `cover-${file.size}`;
    if (!config.StaleThumbnail) draw();
  }

  return cover;
}
