const slides = [...document.querySelectorAll("section")];
const stepsOf = (slide) => [...slide.querySelectorAll(".step")];
// Each press of a key leads to the next stop: a slide, and the last of its steps to be shown.
const stops = slides.flatMap((slide, number) =>
  Array.from({length: stepsOf(slide).length || 1}, (_, step) => ({slide, number, step})));
const addressOf = ({number, step}) => (step ? `#${number}.${step}` : `#${number}`);
const isSpeaker = location.search === "?speaker";
let current = 0, partner = isSpeaker ? opener : null;  // the other of the two windows
const tell = (message) => partner?.postMessage(message, "*");

function show(position) {
  current = Math.max(0, Math.min(stops.length - 1, position));
  const {slide, step} = stops[current];
  for (const each of slides) {
    each.classList.toggle("current", each === slide);
    each.inert = each !== slide;
  }
  stepsOf(slide).forEach((each, at) => (each.inert = at > step));
  history.replaceState(null, "", addressOf(stops[current]));
  if (isSpeaker) tick();
}

function go(position) {
  show(position);
  tell({position: current});
}

// Shrink the type until nothing on the slide spills over or needs a scroll bar.
function fit(frame) {
  const content = frame.firstElementChild;
  const wide = [...frame.querySelectorAll("pre, .output, .table, .equation > .math")];
  const spills = () => frame.scrollHeight > frame.clientHeight ||
    wide.some((part) => part.scrollWidth > part.clientWidth + 2);
  content.style.fontSize = "";
  let size = parseFloat(getComputedStyle(content).fontSize);
  while (spills() && size > 20) content.style.fontSize = `${--size}px`;
}
const fitAll = () => document.querySelectorAll(".frame").forEach(fit);
MathJax.startup = {
  pageReady: () => MathJax.startup.defaultPageReady().then(() => document.fonts.ready).then(fitAll),
};
addEventListener("toggle", fitAll, true);

// The speaker's view is this same page in a second window, and each window follows the other.
const sliders = [...document.querySelectorAll(".player input")];
addEventListener("input", ({target, isTrusted}) => {
  if (isTrusted) tell({slider: sliders.indexOf(target), value: target.value});
});
addEventListener("message", ({source, data}) => {
  if (source !== partner && source.opener !== window) return;
  partner = source;
  if ("position" in data) show(data.position);
  if ("slider" in data) {
    sliders[data.slider].value = data.value;
    sliders[data.slider].dispatchEvent(new Event("input", {bubbles: true}));
  }
});

const clock = document.querySelector(".clock");
let started = Date.now();
function tick() {
  const time = (minutes) => `${Math.floor(minutes)}:${`${Math.floor(minutes * 60) % 60}`.padStart(2, 0)}`;
  const spent = (Date.now() - started) / 60000, {minutes, finish} = stops[current].slide.dataset;
  clock.firstElementChild.textContent = time(spent);
  clock.lastElementChild.textContent = +minutes ? `${+minutes} min here, until ${time(+finish)}` : "";
  clock.classList.toggle("late", +minutes > 0 && spent > +finish);
}
clock.firstElementChild.onclick = ({target}) => {
  started = Date.now();
  target.blur();
  tick();
};

const moves = {
  ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, End: Infinity,
  ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity,
};
addEventListener("keydown", (event) => {
  const {key, ctrlKey, metaKey, altKey, target} = event;
  const movesSlider = target.closest?.(".player") && ["ArrowLeft", "ArrowRight"].includes(key);
  if (ctrlKey || metaKey || altKey || movesSlider) return;
  if (key in moves) {
    event.preventDefault();
    go(current + moves[key]);
  }
  if (key.toLowerCase() === "f") document.documentElement.requestFullscreen();
  if (key.toLowerCase() === "s" && !isSpeaker) {
    partner = open(`?speaker${location.hash}`, "speaker", "width=1200,height=700");
  }
});
addEventListener("click", ({target, clientX}) => {
  if (target.closest("a, details, .player, .clock, .notes") || String(getSelection())) return;
  go(current + (clientX < innerWidth / 3 ? -1 : 1));
});
onresize = () =>
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
const named = () => stops.findIndex((stop) => addressOf(stop) === location.hash);
onhashchange = () => go(named());
onresize();
show(named());
if (isSpeaker) {
  document.body.classList.add("speaker");
  setInterval(tick, 1000);
  setInterval(() => tell({}), 1000);  // The room's window forgets this one if it is reloaded.
}
