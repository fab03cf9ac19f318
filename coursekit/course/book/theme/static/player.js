// A slider shows one of the frames that the build drew, in place of the still picture.
for (const player of document.querySelectorAll(".player")) {
  const sliders = [...player.querySelectorAll("input")];
  const frames = [...player.querySelectorAll("template")].map((template) => template.content);
  const stage = player.nextElementSibling;
  const [picture, printed] = [stage.querySelector("img"), stage.querySelector(".printout")];

  // Fetch the pictures at the first sign of interest, so that none is waited for later.
  const fetchAll = () => (player.fetched ??= frames.map((frame) => document.importNode(frame, true)));
  for (const event of ["pointerenter", "focusin"]) player.addEventListener(event, fetchAll);

  player.oninput = ({target}) => {
    const label = target.dataset.labels.split("\n")[target.value];
    target.ariaValueText = target.nextElementSibling.textContent = label;
    const at = sliders.reduce((at, slider) => at * (+slider.max + 1) + +slider.value, 0);
    const frame = frames[at].cloneNode(true), drawn = frame.querySelector("img");
    if (drawn && picture) picture.src = drawn.getAttribute("src");
    drawn?.remove();
    printed.replaceChildren(frame);
  };
}
