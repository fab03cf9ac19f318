// What a room would find wrong with each slide, at every position of its sliders.
() => {
  const faults = new Set();
  const short = (node) => JSON.stringify(node.textContent.replace(/\n */g, "").trim().slice(0, 40));
  const label = (line) => line.closest("g:not([transform])");
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 7;

  function inspect(slide, report) {
    for (const element of slide.querySelectorAll(":not(style, mjx-assistive-mml *)")) {
      const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
      if (!hasText && element.localName !== "mjx-c") continue;
      const {a, b} = element.getScreenCTM?.() ?? {a: 1, b: 0};
      const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b);
      if (size < 19.99) report(`${short(element)} is ${size.toFixed(1)} px`);
    }
    for (const part of slide.querySelectorAll(".frame, pre, .output, .table, .equation > .math")) {
      const isTall = part.matches(".frame") && part.scrollHeight > part.clientHeight + 2;
      if (isTall || part.scrollWidth > part.clientWidth + 2) report("it does not fit");
    }
    if (slide.querySelector("img")) report("a picture's text cannot be measured");
    if (slide.querySelector("pre.message")) report("it shows a warning or an error");
    if (slide.querySelector("mjx-merror")) report("a formula has an error");
    for (const svg of slide.querySelectorAll("figure > svg")) {
      if (!svg.parentNode.ariaLabel) report("a figure has no alt text");
      const edge = svg.getBoundingClientRect();
      const isUpright = (text) => Math.abs(text.getCTM().a * text.getCTM().b) < 0.01;
      const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim());
      const boxes = texts.map((text) => text.getBoundingClientRect());
      boxes.forEach((box, at) => {
        const beyond = [edge.left - box.left, box.right - edge.right, edge.top - box.top, box.bottom - edge.bottom];
        if (Math.max(...beyond) > 5) report(`${short(texts[at])} is cut off`);
        texts.slice(0, at).forEach((other, before) => {
          const areApart = label(other) === label(texts[at]) || !overlap(box, boxes[before]);
          if (!areApart && isUpright(other) && isUpright(texts[at])) {
            report(`${short(other)} and ${short(texts[at])} overlap`);
          }
        });
      });
    }
  }

  document.querySelectorAll("section").forEach((slide, number) => {
    const report = (fault) => faults.add(`slide ${number}: ${fault}`);
    inspect(slide, report);
    for (const player of slide.querySelectorAll(".player")) {
      const stage = player.nextElementSibling.firstElementChild, first = [...stage.childNodes];
      for (const frame of player.querySelectorAll("template")) {
        stage.replaceChildren(frame.content.cloneNode(true));
        inspect(slide, report);
      }
      stage.replaceChildren(...first);
    }
  });
  return [...faults];
}
