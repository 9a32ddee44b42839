// Places neighbouring pictures side by side, at one height and uncropped, with their captions.

const tallestPicture = 860;
// A row of two 16:9 pictures has the minimum height.
const widestRow = 3.6;

const ratioOf = (images) => images.reduce((sum, image) => sum + image.naturalWidth / image.naturalHeight, 0);

const isGap = (node) => node?.nodeName === "BR" || (node?.nodeType === Node.TEXT_NODE && !node.data.trim());

// rowsOf puts up to three pictures in a row, and four in two rows of two.
const rowsOf = (images) => {
  if (images.length === 0) return [];
  let count = images.length === 4 ? 2 : 3;
  while (count > 1 && ratioOf(images.slice(0, count)) > widestRow) count = images.length === 3 ? 1 : count - 1;
  return [images.slice(0, count), ...rowsOf(images.slice(count))];
};

const rowOf = (images) => {
  const row = make("div", "pictures", ...images.map((image) => make("figure", "", image, image.alt && make("figcaption", "", image.alt))));
  // A small picture is enlarged at most twice.
  const height = Math.min(tallestPicture, 2 * Math.max(...images.map((image) => image.naturalHeight)));
  row.style.setProperty("--widest", `${height * ratioOf(images)}px`);
  row.style.gridTemplateColumns = images.map((image) => `minmax(0, ${100 * ratioOf([image])}fr)`).join(" ");
  return row;
};

const setPictures = (main) => {
  for (const paragraph of main.querySelectorAll("p:has(> img)")) {
    if ([...paragraph.childNodes].every((node) => node.nodeName === "IMG" || isGap(node))) paragraph.replaceWith(...paragraph.childNodes);
  }
  let run = [];
  for (const image of main.querySelectorAll("img")) {
    run.push(image);
    while (isGap(image.nextSibling)) image.nextSibling.remove();
    if (image.nextSibling?.nodeName === "IMG") continue;
    const place = new Text();
    image.after(place);
    place.replaceWith(...rowsOf(run).map(rowOf));
    run = [];
  }
};

// pullBack makes a row smaller if it then fits in the empty space at the bottom of the previous card.
const pullBack = (row) => {
  const box = row.getBoundingClientRect();
  const isNearTop = box.top - row.closest("section").getBoundingClientRect().top < 240;
  if (!isNearTop || columnOf(box) === 0) return;
  for (const scale of [0.92, 0.84, 0.76, 0.68].filter((scale) => box.height * scale >= 280)) {
    row.style.setProperty("--scale", scale);
    if (columnOf(row.getBoundingClientRect()) < columnOf(box)) return;
  }
  row.style.removeProperty("--scale");
};
