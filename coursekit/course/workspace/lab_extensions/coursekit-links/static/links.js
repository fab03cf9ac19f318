// JupyterLab opens a link such as references.md#efron-1979 at the top of the page, because it spells
// anchors in another way than MyST does. This plugin finds the heading and scrolls to it.
(() => {
  const PATIENCE = 60_000; // milliseconds: a notebook draws its cells a few at a time

  // The same rule as slug() in the book's pages.py.
  const slug = (heading) =>
    (heading.querySelector(".heading-text") ?? heading).textContent
      .trim().toLowerCase().replace(/[^\p{L}\p{N}_\- ]/gu, "").replaceAll(" ", "-");

  // Text above the heading may still be growing, so keep it in view until the reader takes over.
  function arrive(app, path, anchor) {
    const timer = setInterval(() => {
      const page = app.shell.currentWidget;
      if (page?.context?.path !== path.replace(/^\//, "")) return;
      const headings = [...page.node.querySelectorAll("h1, h2, h3, h4")];
      headings.find((heading) => slug(heading) === anchor)?.scrollIntoView();
    }, 200);
    const stop = () => clearInterval(timer);
    setTimeout(stop, PATIENCE);
    for (const event of ["wheel", "keydown", "pointerdown"])
      document.addEventListener(event, stop, { once: true, capture: true, passive: true });
  }

  const plugin = {
    id: "coursekit-links:plugin",
    autoStart: true,
    activate(app) {
      app.commands.commandExecuted.connect((_, { id, args }) => {
        if (id === "rendermime:handle-local-link" && args.id)
          arrive(app, args.path, decodeURIComponent(args.id.slice(1)));
      });
    },
  };

  // The form in which JupyterLab loads a prebuilt extension.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["coursekit-links"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
