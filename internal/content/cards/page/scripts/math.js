// Turns each formula into MathML with Temml, and returns those that it left as their source.
() => {
  // A few nested definitions can expand into more than any browser can lay out.
  const defines = /\\([egx]?def|let|futurelet|(re)?newcommand|providecommand)(?![a-z])/i;
  // In TeX, a bare % starts a comment. In a note, it means percent.
  const escapePercents = (tex) => tex.replace(/\\verb\*?(.).*?\1|\\.|%/g, (token) => (token === "%" ? "\\%" : token));
  const draw = (element, tex, options) =>
    temml.render(escapePercents(tex), element, { throwOnError: true, trust: false, maxSize: [20, 400], ...options });
  const range = document.createRange();
  const share = (element) => {
    range.selectNodeContents(element.querySelector("math"));
    return document.querySelector("main").clientWidth * 0.9 / range.getBoundingClientRect().width;
  };

  document.body.hidden = false;
  const unread = [];
  const breakable = new Map();
  for (const element of document.querySelectorAll(".math")) {
    const tex = element.textContent;
    const displayMode = element.matches(".display");
    try {
      if (defines.test(tex)) throw new Error("it defines a macro");
      draw(element, tex, { displayMode, wrap: "tex" });
      if (displayMode && !/\\(begin|tag)|\\\\/.test(tex)) breakable.set(element, tex);
    } catch {
      element.replaceChildren(Object.assign(document.createElement("code"), { textContent: tex }));
      unread.push(tex);
    }
  }
  // A long formula is broken at its operators, if it has any at the top level, before it is made small.
  const long = [...breakable].filter(([element]) => share(element) < 0.8);
  for (const [element, tex] of long) draw(element, tex, { wrap: "tex" });
  return unread;
}
