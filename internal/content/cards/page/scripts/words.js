// Chinese may break anywhere, but a headline reads better broken between clauses, or else between words.

const breakCost = { clause: 0, space: 0.3, word: 1, phrase: 3, letter: 12, never: 100 };

const segmenters = { word: new Intl.Segmenter("zh", { granularity: "word" }), grapheme: new Intl.Segmenter("zh") };
const segments = (text, granularity) => [...segmenters[granularity].segment(text)];

// breakCosts returns the cost of a line break before each character, by its index in the text.
const breakCosts = (text) => {
  const words = segments(text, "word");
  const costs = new Map(segments(text, "grapheme").map(({ index }) => [index, breakCost.letter]));
  for (const [i, { segment, index }] of words.entries()) {
    const previous = words.slice(0, i).findLast((word) => word.segment.trim())?.segment ?? "";
    costs.set(index, costBetween(text.slice(0, index), previous, segment));
  }
  return costs;
};

const costBetween = (before, previous, next) => {
  const closes = /^[\s\p{Pe}\p{Pf}\p{Pd}，。、！？：；…,.!?:;%％‰°℃~～·|｜/+]/u;
  const opens = /[\p{Ps}\p{Pi}#@¥￥$]\s*$/u;
  const quoteIsOpen = before.split('"').length % 2 === 0;
  if (closes.test(next) || opens.test(before) || (quoteIsOpen && (next === '"' || previous === '"'))) return breakCost.never;
  // Avoid a break inside text such as 10:30, 3-5 or C++20.
  if (/[!-~]$/.test(before) && /^[!-~]/.test(next) && !/[,;!?]$/.test(before)) return breakCost.letter / 2;
  if (/^\p{Extended_Pictographic}/u.test(next)) return breakCost.phrase;

  const quoted = /[\p{Ps}\p{Pi}][^\p{Pe}\p{Pf}]*$/u.test(before) ? breakCost.word : 0;
  if (/([，。！？：；…|｜—!?:,;]|\p{Extended_Pictographic}\ufe0f?)\s*$/u.test(before)) return breakCost.clause + quoted;
  // Keep a number with its unit, and a particle with its word. Two lone characters are often a word that the dictionary lacks.
  const leads = /(\d|^[不没第这那每很最超太小大老一二两三四五六七八九十几]|[-~～/·+&])$/.test(previous) && !/^[a-z]/i.test(next);
  const trails = /^[的地得了着过吗呢吧啊呀们里上中]$/.test(next);
  if (leads || trails || /^\p{Script=Han}{2}$/u.test(previous + next)) return breakCost.phrase + quoted;
  if (/[\s、\p{Pe}\p{Pf}]$/u.test(before) || /^[\p{Ps}\p{Pi}]/u.test(next)) return breakCost.space + quoted;
  return breakCost.word + quoted - (/[的了]$/.test(before) ? 0.4 : 0);
};

// keepWordsWhole lets a heading wrap only between words.
const keepWordsWhole = (heading) => {
  for (const node of textsIn(heading).filter((text) => !text.parentElement.closest("math, code"))) {
    const starts = [...breakCosts(node.data)].filter(([index, cost]) => index > 0 && cost < breakCost.phrase);
    for (const [index] of starts.reverse()) node.splitText(index).before(make("wbr"));
  }
};
