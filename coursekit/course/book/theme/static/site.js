// Light or dark: the reader's last choice, or else the system's. Set before the page is drawn.
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
root.classList.toggle("dark", (localStorage.getItem("theme") ?? system) === "dark");

addEventListener("DOMContentLoaded", () => {
  const [menu, theme] = ["menu", "theme"].map((id) => document.getElementById(id));
  menu.onclick = () => (menu.ariaExpanded = menu.ariaExpanded !== "true");
  theme.onclick = () =>
    localStorage.setItem("theme", root.classList.toggle("dark") ? "dark" : "light");
});

// A figure enlarges on a tap, to no less than the size at which it was drawn.
addEventListener("DOMContentLoaded", () => {
  const dialog = document.querySelector("dialog"), view = dialog.querySelector("div");
  dialog.onclick = () => dialog.close();
  for (const picture of document.querySelectorAll("figure img")) {
    const button = Object.assign(document.createElement("button"), {className: "enlarge", textContent: "Enlarge"});
    picture.after(button);
    picture.onclick = button.onclick = () => {
      const large = picture.cloneNode();
      large.style.minWidth = `${picture.getAttribute("width") ?? picture.naturalWidth}px`;
      view.replaceChildren(large);
      dialog.showModal();
      view.scrollTo(0, 0);
      dialog.classList.toggle("wide", view.scrollWidth > view.clientWidth);
    };
  }
});

// A term or a citation shows its entry where it stands. A finger cannot hover, so its first tap does that.
addEventListener("DOMContentLoaded", () => {
  const meaning = document.getElementById("meaning");
  let tapped, isFinger;
  const hide = () => ([meaning.hidden, tapped] = [true, null]);
  const show = (link) => {
    Object.assign(meaning, {textContent: link.dataset.meaning, hidden: false});
    meaning.classList.toggle("tapped", link === tapped);
    const {left, bottom} = link.getBoundingClientRect();
    meaning.style.left = `${Math.max(8, Math.min(left, root.clientWidth - meaning.offsetWidth - 16))}px`;
    meaning.style.top = `${scrollY + bottom + 6}px`;
    MathJax.typesetPromise?.([meaning]);
  };
  for (const link of document.querySelectorAll("[data-meaning]")) {
    link.onpointerenter = ({pointerType}) => (isFinger = pointerType === "touch") || show(link);
    link.onpointerleave = () => isFinger || hide();
    link.onfocus = () => show(link);
    link.onblur = hide;
    link.onclick = (event) => {
      if (!isFinger || link === tapped) return;
      event.preventDefault();
      show((tapped = link));
    };
  }
  addEventListener("pointerdown", ({target}) => tapped?.contains(target) || hide());
  addEventListener("keydown", ({key}) => key === "Escape" && hide());
});
