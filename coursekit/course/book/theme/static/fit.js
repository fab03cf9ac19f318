// Nothing is cut off unseen: a formula breaks into lines, and what must still scroll says so.

// MathJax 3 sets a formula on one line. Here its symbols are gathered into terms, which start at a
// sign such as = or + outside parentheses, and its terms into clauses, which \qquad divides.
// site.css lets a line break between clauses, and then between terms.
function allowBreaks(formula) {
  const add = (parent, name) => parent.appendChild(document.createElement(name));
  // A bracket may be enlarged or carry a power, which puts it inside another element.
  const is = (symbol, code) => symbol.matches("mjx-mo, mjx-texatom, mjx-msup, mjx-msub") &&
    symbol.querySelector("mjx-c")?.classList.contains(`mjx-c${code}`) === true && !symbol.querySelector("mjx-mrow");
  // What \left and \right enclose stays whole, unless no phone could hold it.
  const isLong = (symbol) => symbol.matches("mjx-mrow") && symbol.querySelectorAll("mjx-c").length > 30;
  [...formula.children].filter(isLong).forEach((row) => row.replaceWith(...row.children));
  const symbols = [...formula.children];
  let clause, term, depth = 0;
  for (const symbol of symbols) {
    if (!depth && (symbol.querySelector(":scope > mjx-mspace") ?? symbol).style.width === "2em") {
      symbol.remove();
      clause = term = null;
      continue;
    }
    if (!depth && term && symbol.matches("mjx-mtext") && is(term.lastChild, "2C")) clause = term = null;
    // MathJax gives this space both to a sign and to what follows it.
    const isSpaced = symbol.matches('mjx-mo:is([space="3"], [space="4"])');
    clause ??= add(formula, "mjx-clause");
    if (!term || (!depth && isSpaced && !term.lastChild.matches('mjx-mo[space]'))) term = add(clause, "mjx-term");
    term.append(symbol);
    depth = Math.max(0, depth + is(symbol, "28") - is(symbol, "29"));
  }
}

// A term that is too wide even for a line of its own is set smaller, within reason.
function shrink(box) {
  box.style.fontSize = "";
  if (box.scrollWidth > box.clientWidth) {
    box.style.fontSize = `${Math.max(0.7, (0.97 * box.clientWidth) / box.scrollWidth)}em`;
  }
}

function cue(box) {
  const hidden = box.scrollWidth - box.clientWidth;
  box.classList.toggle("more-left", box.scrollLeft > 1);
  box.classList.toggle("more-right", hidden - box.scrollLeft > 1);
  if (hidden > 1) box.tabIndex = 0; // so that the arrow keys can scroll it
}

function fitAll() {
  // What was printed may wrap, unless spaces line it up in columns.
  for (const box of document.querySelectorAll("pre.printed, .printout pre")) {
    box.classList.toggle("sentences", !box.textContent.includes("  "));
  }
  document.querySelectorAll(".equation > .math").forEach(shrink);
  document.querySelectorAll(".equation > .math, .table, .output, .printout > div, pre").forEach(cue);
}

const laidOut = MathJax.startup.promise.then(async () => {
  document.querySelectorAll("main mjx-math").forEach(allowBreaks);
  fitAll();
  await document.fonts.ready;
  fitAll();
  for (const event of ["resize", "input"]) addEventListener(event, fitAll);
  addEventListener("toggle", fitAll, true);
  addEventListener("scroll", ({target}) => target.matches?.(".more-left, .more-right") && cue(target), true);
});
