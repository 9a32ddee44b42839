// Fits tables to a card's width, and repeats their headers.

// A short cell is at most as wide as six Chinese characters.
const isShort = (cell) => cell.textContent.trim().replace(/[^ -\u024f]/gu, "xx").length <= 12;

// fitTable first tries smaller text, then wrapping short cells, and only then splitting a word or a number.
const fitTable = (table) => {
  for (const cell of table.querySelectorAll("th, td")) cell.classList.add(isShort(cell) ? "short" : "long");
  for (const remedy of ["small", "smaller", "wrapped", "split"]) {
    if (table.getClientRects()[0].width > table.parentElement.clientWidth + 1) table.classList.add(remedy);
  }
};

// repeatHeader starts each later card of a table with its header. Chrome does so itself only in print.
const repeatHeader = (table) => {
  for (const row of table.querySelectorAll("tbody tr + tr")) {
    if (columnOf(row.getClientRects()[0]) > columnOf([...row.previousElementSibling.getClientRects()].at(-1))) {
      row.before(make("tr", "repeated", ...table.rows[0].cloneNode(true).children));
    }
  }
};
