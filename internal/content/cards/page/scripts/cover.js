// Lays out the cover. The stylesheets give a headline its largest size and its box; this file chooses its lines and size.

const smallestHeadline = 28;
// A line break takes the place of a space.
const separator = /^\s+$/;

// lettersOf measures a headline on one line, in ems.
const lettersOf = (headline, style) => {
  const along = style.writingMode.startsWith("vertical") ? "height" : "width";
  const costs = breakCosts(headline.textContent);
  const letters = [];
  let offset = 0;
  for (const node of textsIn(headline)) {
    const marked = node.parentElement !== headline;
    for (const { segment: text, index } of segments(node.data, "grapheme")) {
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      // Marked words are a phrase: prefer a line break beside them to one inside them.
      let cost = costs.get(offset + index) ?? breakCost.never;
      if (index > 0 && marked) cost += 2 * breakCost.word;
      if (index === 0 && cost < breakCost.phrase) cost = Math.min(cost, breakCost.space);
      letters.push({ text, marked, cost, width: range.getBoundingClientRect()[along] / parseFloat(style.fontSize) });
    }
    offset += node.length;
  }
  return letters;
};

// bestLines breaks letters into lines of at most the given width, at the least cost in bad breaks and short lines.
const bestLines = (letters, room) => {
  const best = [{ cost: 0, lines: [] }];
  for (let end = 1; end <= letters.length; end++) {
    best[end] = { cost: Infinity, lines: [] };
    const ending = end === letters.length || letters[end - 1].text === "\n" ? 0 : letters[end].cost;
    let width = 0;
    for (let start = end - 1; start >= 0; start--) {
      if (start < end - 1 && letters[start].text === "\n") break;
      if (width > 0 || end === letters.length || !separator.test(letters[start].text)) width += letters[start].width;
      if (width > room) break;
      const cost = best[start].cost + ending + 0.9 * (1 - width / room) ** 2 + (width < 1.7 ? breakCost.phrase : 0);
      if (cost < best[end].cost) best[end] = { cost, lines: [...best[start].lines, letters.slice(start, end)] };
    }
  }
  return best.at(-1);
};

const lineOf = (letters, index, lines) => {
  const line = make("span");
  const isShown = ({ text }) => index === lines.length - 1 || !separator.test(text);
  for (const { text, marked } of letters.slice(0, letters.findLastIndex(isShown) + 1)) {
    if (marked && line.lastChild?.nodeName !== "MARK") line.append(make("mark"));
    (marked ? line.lastChild : line).append(text);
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

  const choices = [];
  for (let size = largest; size >= Math.min(largest, smallestHeadline); size = Math.floor(size * 0.97)) {
    const { cost, lines } = bestLines(letters, room.inline / size);
    if (cost < Infinity && lines.length * leading * size <= room.block) {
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
  cover.classList.toggle("upright", words.textContent.trim().length <= 48 && !/[!-~]/.test(words.textContent));
  return [...words.children].find((headline) => !setHeadline(headline))?.textContent ?? "";
};
