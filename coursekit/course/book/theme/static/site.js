// Light or dark: the reader's last choice, or else the system's. Set before the page is drawn.
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
root.classList.toggle("dark", (localStorage.getItem("theme") ?? system) === "dark");

// Letter case, accents and the kind of dash make no difference. The length is kept.
const fold = (text) =>
  text.replace(/[^\0-\x7f]/g, (c) => c.normalize("NFD")[0]).replace(/[-–−]/g, " ").replace(/’/g, "'").toLowerCase();

function find(words) {
  const score = ({heading, text}) => {
    const [title, body] = [fold(heading), fold(text)];
    const counts = words.map((w) => 5 * title.includes(w) + Math.sqrt(body.split(w).length - 1));
    return counts.includes(0) ? 0 : counts.reduce((a, b) => a + b);
  };
  return SECTIONS.map((section) => ({...section, score: score(section)}))
    .filter((section) => section.score)
    .sort((a, b) => b.score - a.score);
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function result({url, page, heading, text}, word) {
  const at = fold(text).indexOf(word), end = at + word.length;
  const excerpt = at < 0 ? [text.slice(0, 150)] : [
    at > 60 ? "…" + text.slice(at - 60, at) : text.slice(0, at),
    element("mark", text.slice(at, end)),
    text.slice(end, end + 100),
  ];
  const link = element("a", element("small", page), element("strong", heading), ...excerpt, "…");
  link.href = url;
  return link;
}

let loading;
const loadSections = () => loading ??= new Promise((onload) => {
  document.head.append(Object.assign(element("script"), {src: "static/sections.js", onload}));
});

addEventListener("DOMContentLoaded", () => {
  const [menu, theme, search, results] =
    ["menu", "theme", "search", "results"].map((id) => document.getElementById(id));
  menu.onclick = () => (menu.ariaExpanded = menu.ariaExpanded !== "true");
  theme.onclick = () =>
    localStorage.setItem("theme", root.classList.toggle("dark") ? "dark" : "light");
  search.oninput = search.onfocus = async () => {
    await loadSections();
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const found = words.length ? find(words).slice(0, 20).map((s) => result(s, words[0])) : [];
    results.replaceChildren(...(found.length ? found : [element("p", "Nothing found.")]));
    results.hidden = !words.length;
  };
  addEventListener("click", ({target}) => target !== search && (results.hidden = true));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") results.hidden = true;
    if (event.key === "Enter" && event.target === search) results.querySelector("a")?.click();
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
});

// A figure enlarges on a tap, and a term or a citation shows its entry where it stands.
addEventListener("DOMContentLoaded", () => {
  const [dialog, meaning] = [document.querySelector("dialog"), document.getElementById("meaning")];
  dialog.onclick = () => dialog.close();
  for (const picture of document.querySelectorAll("figure img")) picture.onclick = () => {
    dialog.replaceChildren(picture.cloneNode());
    dialog.showModal();
  };
  for (const link of document.querySelectorAll("[data-meaning]")) {
    link.onpointerenter = link.onfocus = () => {
      Object.assign(meaning, {textContent: link.dataset.meaning, hidden: false});
      const {left, bottom} = link.getBoundingClientRect();
      meaning.style.left = `${Math.max(8, Math.min(left, innerWidth - meaning.offsetWidth - 16))}px`;
      meaning.style.top = `${scrollY + bottom + 6}px`;
      MathJax.typesetPromise?.([meaning]);
    };
    link.onpointerleave = link.onblur = () => (meaning.hidden = true);
  }
});
