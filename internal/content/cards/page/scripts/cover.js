// Lays out the cover. The stylesheets give a headline its largest size and its box; this file chooses its lines and size.

const smallestHeadline = 28;

// A bar divides a title, as in 露营课03｜睡袋怎么选. It is ordinary text in a||b, P(A|B), |x| and ls | grep.
const bars = /\|{2,}|\|[a-z][!-{]{0,8}\||\([!-{]+\|[!-{]+\)|\b[a-z]+ \| [a-z]+\b|(?<=\S)(\s*[|｜丨]\s*)(?=\S)/gu;
// A title with more parts than this is a list, and may have several items on a line.
const mostParts = 3;
// The space above a later part, in ems, as in covers.css.
const partGap = 0.16;

// divide makes each dividing bar a separator. In a title of a few parts, each part also starts a line.
const divide = (letters, isTitle) => {
  const text = letters.map((letter) => letter.text).join("");
  const dividers = [...text.matchAll(bars)].filter((match) => match[1]);
  const isSeries = isTitle && dividers.length > 0 && dividers.length < mostParts;
  let offset = 0;
  for (const letter of letters) {
    if (isSeries) letter.cost += 1.5 * breakCost.word;
    for (const { index, 0: divider } of dividers) {
      if (offset >= index && offset < index + divider.length) Object.assign(letter, { isSeparator: true, cost: breakCost.never });
      if (offset === index + divider.length) Object.assign(letter, { startsPart: isSeries, cost: breakCost.clause });
    }
    offset += letter.text.length;
  }
  return letters;
};

// The elements that style a headline's letters, from the outermost to the innermost.
const styleTags = ["mark", "del", "u", "sub", "sup"];

// lettersOf measures a headline on one line, in ems. A line break takes the place of a separator. A formula counts as one letter.
const lettersOf = (headline, style) => {
  const along = style.writingMode.startsWith("vertical") ? "height" : "width";
  const costs = breakCosts(headline.textContent);
  const letters = [];
  let offset = 0;
  for (const node of textsIn(headline)) {
    const tags = styleTags.filter((tag) => node.parentElement.closest(tag));
    const formula = node.parentElement.closest(".math > *");
    if (formula && formula !== letters.at(-1)?.formula) {
      const width = formula.getBoundingClientRect()[along] / parseFloat(style.fontSize);
      letters.push({ text: "\ufffc", formula, tags, cost: breakCost.word, width });
    }
    for (const { segment: text, index } of formula ? [] : segments(node.data, "grapheme")) {
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      // Styled words are a phrase: prefer a line break beside them to one inside them.
      let cost = costs.get(offset + index) ?? breakCost.never;
      if (index > 0 && tags.length > 0) cost += 2 * breakCost.word;
      if (index === 0 && cost < breakCost.phrase) cost = Math.min(cost, breakCost.space);
      const width = range.getBoundingClientRect()[along] / parseFloat(style.fontSize);
      letters.push({ text, tags, cost, width, isSeparator: /^\s+$/.test(text) });
    }
    offset += node.length;
  }
  return divide(letters, headline.matches("h1"));
};

// bestLines breaks letters into lines of at most the given width, at the least cost in bad breaks and short lines.
const bestLines = (letters, room) => {
  const best = [{ cost: 0, lines: [] }];
  for (let end = 1; end <= letters.length; end++) {
    best[end] = { cost: Infinity, lines: [] };
    const ending = end === letters.length || letters[end - 1].text === "\n" ? 0 : letters[end].cost;
    let width = 0;
    for (let start = end - 1; start >= 0; start--) {
      if (start < end - 1 && (letters[start].text === "\n" || letters[start + 1].startsPart)) break;
      if (width > 0 || end === letters.length || !letters[start].isSeparator) width += letters[start].width;
      if (width > room) break;
      const cost = best[start].cost + ending + 0.9 * (1 - width / room) ** 2 + (width < 1.7 ? breakCost.phrase : 0);
      if (cost < best[end].cost) best[end] = { cost, lines: [...best[start].lines, letters.slice(start, end)] };
    }
  }
  return best.at(-1);
};

const lineOf = (letters, index, lines) => {
  const line = make("span", letters[0].startsPart && "part");
  const isShown = ({ isSeparator }) => index === lines.length - 1 || !isSeparator;
  for (const { text, formula, tags } of letters.slice(0, letters.findLastIndex(isShown) + 1)) {
    let parent = line;
    for (const tag of tags) parent = parent.lastChild?.localName === tag ? parent.lastChild : parent.appendChild(make(tag));
    parent.append(formula ?? text);
  }
  line.normalize();
  return line;
};

// setHeadline weighs a larger size against better breaks, and reports whether any size fits.
const setHeadline = (headline) => {
  const style = getComputedStyle(headline);
  const largest = parseFloat(style.fontSize);
  const leading = parseFloat(style.lineHeight) / largest || 1.3;
  const room = { inline: parseFloat(style.inlineSize), block: parseFloat(style.maxBlockSize) || innerHeight };
  const letters = lettersOf(headline, style);
  const gaps = partGap * letters.filter((letter) => letter.startsPart).length;

  const choices = [];
  for (let size = largest; size >= Math.min(largest, smallestHeadline); size = Math.floor(size * 0.97)) {
    const { cost, lines } = bestLines(letters, room.inline / size);
    if (cost < Infinity && (lines.length * leading + gaps) * size <= room.block) {
      choices.push({ size, lines, cost: cost + 5.5 * Math.log(largest / size) });
    }
  }
  const along = style.writingMode.startsWith("vertical") ? "offsetHeight" : "offsetWidth";
  // A mark's padding is known only once the lines are set.
  return choices.sort((a, b) => a.cost - b.cost).some(({ size, lines }) => {
    headline.style.fontSize = `${size}px`;
    headline.replaceChildren(...lines.map(lineOf).flatMap((line) => [make("br"), line]).slice(1));
    return [...headline.children].every((line) => line[along] <= room.inline + 1);
  });
};

// outlineOf lists the first headings of the highest level that has more than one.
const outlineOf = (main) => {
  const levels = [1, 2, 3, 4, 5, 6].map((level) => [...main.querySelectorAll(`h${level}`)]);
  const headings = levels.find((level) => level.length > 1) ?? levels.flat();
  return make("nav", "", ...headings.slice(0, 6).map((heading) => make("div", "", ...heading.cloneNode(true).childNodes)));
};

// setCover returns the text that does not fit, if any.
const setCover = (cover, main) => {
  const words = cover.querySelector("hgroup");
  if (cover.matches(".outline")) words.after(outlineOf(main));
  // A theme may set such words in vertical lines.
  const hasLatin = /[!-~]/.test(words.textContent) || words.querySelector("math");
  cover.classList.toggle("upright", words.textContent.trim().length <= 48 && !hasLatin);
  const overflow = [...words.children].find((headline) => !setHeadline(headline))?.textContent ?? "";
  if (cover.matches(".photo")) shadePhoto(cover, words);
  return overflow;
};
