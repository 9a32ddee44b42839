// Waits for the sheet's pictures, and returns its size.
async () => {
  document.adoptedStyleSheets = []; // The user's stylesheet survives from the previous page.
  await Promise.all([...document.images].map((image) => image.decode()));
  const boxes = [...document.querySelectorAll("figure")].map((figure) => figure.getBoundingClientRect());
  const end = (side) => Math.max(...boxes.map((box) => box[side])) + 30;
  return { x: end("right"), y: end("bottom") };
}
