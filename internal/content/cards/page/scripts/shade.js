// Keeps a title legible over a photo, while hiding as little of the photo as it can.

// tonesBehind returns the brightness, from 0 to 1 and in order, of the parts of a photo that are behind a box.
const tonesBehind = (photo, box) => {
  const cell = 20;
  const [width, height] = [box.width, box.height].map((length) => Math.max(1, Math.ceil(length / cell)));
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  // The photo is cropped around its centre to fill the card.
  const scale = Math.max(innerWidth / photo.naturalWidth, innerHeight / photo.naturalHeight);
  const [wide, high] = [photo.naturalWidth * scale, photo.naturalHeight * scale];
  pen.fillStyle = getComputedStyle(photo.parentElement).backgroundColor;
  pen.fillRect(0, 0, width, height);
  pen.scale(1 / cell, 1 / cell);
  pen.drawImage(photo, (innerWidth - wide) / 2 - box.left, (innerHeight - high) / 2 - box.top, wide, high);
  const { data } = pen.getImageData(0, 0, width, height);
  const tone = (at) => (0.2126 * data[at] ** 2.2 + 0.7152 * data[at + 1] ** 2.2 + 0.0722 * data[at + 2] ** 2.2) ** (1 / 2.2) / 255;
  return Array.from({ length: width * height }, (_, i) => tone(4 * i)).sort((a, b) => a - b);
};

// shadePhoto chooses dark words for a pale photo and white words for any other, and sets the opacity of the shade behind them.
const shadePhoto = (cover, words) => {
  // White has a contrast of 4.5 to 1 on the first tone, and the dark words have about 9 to 1 on the second.
  const [lightestUnderWhite, darkestUnderBlack] = [0.46, 0.72];
  const tones = tonesBehind(cover.querySelector("img"), words.getBoundingClientRect());
  const [dark, light] = [0.1, 0.9].map((share) => tones[Math.floor(share * tones.length)]);
  const isPale = dark > 0.6 && light > 0.82;
  const opacity = isPale ? (darkestUnderBlack - dark) / Math.max(1 - dark, 0.01) : 1 - lightestUnderWhite / light;
  cover.classList.toggle("pale", isPale);
  cover.style.setProperty("--shade", Math.max(opacity, 0.15).toFixed(2));
};
