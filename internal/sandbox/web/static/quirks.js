// The quirks that every page shares.
import { config, guide, send } from './dom.js';

document.documentElement.classList.toggle('fades', Boolean(config.Fades));

// A click on a menu or dialog that is still fading in has no effect, except that a menu closes.
addEventListener('click', event => {
  const fading = event.target.closest?.('.dialog, .d-popover, .tippy-box, .filter-panel, .more-menu');
  if (!fading?.getAnimations().length) return;
  event.stopPropagation();
  if (fading.matches('.filter-panel, .more-menu')) fading.remove();
  document.querySelector('.popup-shield')?.click();
}, { capture: true });

if (config.Metrics) {
  addEventListener('click', () => send(`https://${config.Hosts.api}/api/sns/web/v1/note/metrics_report`, { report_type: 1 }));
}

if (config.Ambush) {
  const tricks = [
    control => control.style.translate = `${control.matches('xhs-publish-btn') ? 150 : -control.offsetWidth}px`,
    () => guide('new-feature-guide', '', '这里有新功能啦'),
  ];
  addEventListener('mousemove', event => {
    const control = event.target.closest?.('xhs-publish-btn, .confirm-button, .engage-bar .submit, .tags');
    if (control) tricks.shift()?.(control);
  });
}
