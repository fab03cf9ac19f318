const slides = [...document.querySelectorAll("section")];
let current = 0;

function show(position) {
  current = Math.max(0, Math.min(slides.length - 1, position));
  slides.forEach((slide, at) => slide.classList.toggle("current", at === current));
  history.replaceState(null, "", `#${current}`);
}

// Shrink the type until nothing on the slide spills over or needs a scroll bar.
function fit(frame) {
  const content = frame.firstElementChild;
  const wide = [...frame.querySelectorAll("pre, .output, .table, .equation > .math")];
  const spills = () => frame.scrollHeight > frame.clientHeight + 2 ||
    wide.some((part) => part.scrollWidth > part.clientWidth + 2);
  content.style.fontSize = "";
  let size = parseFloat(getComputedStyle(content).fontSize);
  while (spills() && size > 12) content.style.fontSize = `${--size}px`;
}
const fitAll = () => document.querySelectorAll(".frame").forEach(fit);
MathJax.startup = {
  pageReady: () => MathJax.startup.defaultPageReady().then(() => document.fonts.ready).then(fitAll),
};
addEventListener("toggle", fitAll, true);

const steps = {
  ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, End: Infinity,
  ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity,
};
addEventListener("keydown", ({key, ctrlKey, metaKey, altKey, target}) => {
  if (ctrlKey || metaKey || altKey || (target.closest?.(".player") && key.startsWith("Arrow"))) return;
  if (key in steps) show(current + steps[key]);
  if (key.toLowerCase() === "f") document.documentElement.requestFullscreen();
});
addEventListener("click", ({target, clientX}) => {
  if (target.closest("a, details, .player") || String(getSelection())) return;
  show(current + (clientX < innerWidth / 3 ? -1 : 1));
});
onresize = () =>
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
onhashchange = () => show(parseInt(location.hash.slice(1)) || 0);
onresize();
onhashchange();
