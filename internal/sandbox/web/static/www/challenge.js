import { $, query, send, toast } from '../dom.js';

$('.challenge-start').onclick = event => {
  event.target.hidden = true;
  $('form').hidden = false;
  $('input').focus();
};

$('form').onsubmit = async event => {
  event.preventDefault();
  const response = await send('/_sandbox/challenge', { answer: $('input').value });
  if (!response.success) return toast(response.msg);
  const to = new URL(query.get('redirectPath') ?? '/explore', location.href);
  location.assign(to.origin === location.origin ? to : '/explore');
};
