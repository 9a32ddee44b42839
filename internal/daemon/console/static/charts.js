// Shows the value of the chart point that is under the finger or pointer, or that the arrow keys have reached.

function pick(plot, index) {
  const points = [...plot.querySelectorAll('rect')];
  const point = points[Math.max(0, Math.min(points.length - 1, index))];
  for (const other of points) other.classList.toggle('picked', other === point);
  plot.querySelector('output').value = point.textContent;
}

// A refresh replaces the charts, so the listeners are on the document.
document.onpointerdown = document.onpointermove = event => {
  const chart = event.target.closest?.('.plot svg');
  if (!chart) return;
  const box = chart.getBoundingClientRect();
  pick(chart.parentElement, Math.floor((event.clientX - box.left) / box.width * chart.viewBox.baseVal.width));
};

document.onkeydown = event => {
  const chart = event.target.closest?.('.plot svg'), step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (chart && step) pick(chart.parentElement, (chart.querySelector('.picked')?.x.baseVal.value ?? Infinity) + step);
};
