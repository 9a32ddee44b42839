import { append, config, html } from '../dom.js';
import { checkAccess, drawOverview, read } from './figures.js';
import { main } from './shell.js';

append(main, html`<div class="notice"><h1>创作服务平台</h1><p>这里是沙盒，发布的内容不会离开这台电脑。</p></div>`);

if (!config.BareHome) {
  checkAccess();
  drawOverview();
}
const me = await read('creator/home/personal_info');
append(main, html`<div class="panel">${me.follow_count} 关注数 · ${me.fans_count} 粉丝数 · ${me.faved_count} 获赞与收藏</div>`);
