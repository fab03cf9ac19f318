// The search box, and the passage that a result leads to. The index is fetched at first use.
{
  const [search, results] = ["search", "results"].map((id) => document.getElementById(id));

  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };

  // Matches any of these as whole words, so that "out" is not found in "about".
  const pattern = (marks) => {
    const literal = marks.map((mark) => mark.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
    return new RegExp(`(?<![\\p{L}\\p{N}])(?:${literal.join("|")})(?![\\p{L}\\p{N}])`, "gu");
  };

  // A phrase may run through several nodes, as in coloured code, so each is marked for its part.
  const highlight = (part, marks) => {
    if (!marks.length) return part;
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT), nodes = [];
    let text = "";
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.parentElement.closest(".math")) continue;
      if (node.parentElement.matches("td, th") && !node.previousSibling) text += " ";
      nodes.push({node, start: text.length, end: (text += node.data).length});
    }
    for (const {0: words, index} of [...text.matchAll(pattern(marks))].reverse()) {
      for (const {node, start, end} of nodes) {
        const [from, to] = [Math.max(start, index), Math.min(end, index + words.length)];
        if (from >= to) continue;
        const range = new Range();
        range.setStart(node, from - start);
        range.setEnd(node, to - start);
        range.surroundContents(element("mark"));
      }
    }
    return part;
  };

  const excerpt = (text, marks) => {
    const first = marks.length ? text.search(pattern(marks)) : 0;
    const start = first > 60 ? text.lastIndexOf(" ", first - 40) + 1 : 0;
    const end = `${text} `.indexOf(" ", Math.min(text.length, start + 150));
    return (start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
  };

  const result = ({url, page, heading, text, marks}) => {
    const shown = [element("strong", heading), element("span", excerpt(text, marks))];
    const link = element("a", element("small", page), ...shown.map((part) => highlight(part, marks)));
    return Object.assign(link, {href: url});
  };

  let loading;
  const show = async () => {
    await (loading ??= new Promise((onload) => {
      document.head.append(Object.assign(element("script"), {src: "static/sections.js", onload}));
    }));
    const found = findPassages(search.value).map(result);
    results.replaceChildren(...(found.length ? found : [element("p", "Nothing found.")]));
    results.hidden = !search.value.trim();
    results.scrollTop = 0;
  };
  search.oninput = search.onfocus = show;

  addEventListener("click", ({target}) => target !== search && (results.hidden = true));
  addEventListener("keydown", (event) => {
    const stops = [search, ...results.querySelectorAll("a")], at = stops.indexOf(event.target);
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (event.key === "Escape") results.hidden = true;
    if (event.key === "Enter" && at === 0) show().then(() => results.querySelector("a")?.click());
    if ((step && at >= 0) || (event.key === "/" && at !== 0)) {
      event.preventDefault();
      stops[step ? at + step : 0]?.focus();
    }
  });

  // On arrival, unfold the passage, mark the words, and come back to it once formulas have their size.
  const land = () => {
    const marks = new URLSearchParams(location.search).getAll("mark");
    const passage = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!marks.length) return;
    const first = passage ?? document.querySelector("h1");
    const hasSequel = first.matches("h2, h3, dt") && first.nextElementSibling;
    for (const part of hasSequel ? [first, first.nextElementSibling] : [first]) {
      if (!part.querySelector("mark")) highlight(part, marks);
    }
    for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(first);
    const centre = () => (first.querySelector("mark") ?? first).scrollIntoView({block: hasSequel ? "start" : "center"});
    centre();
    laidOut.then(centre);
  };
  land();
  addEventListener("hashchange", land);
}
