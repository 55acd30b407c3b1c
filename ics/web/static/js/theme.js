// A plain script and not a module, so that it runs before the page is first painted.
{
  const root = document.documentElement;
  const remembered = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // storage is blocked along with cookies
    }
  };
  root.dataset.theme = remembered((storage) => storage.getItem("theme")) ?? "";

  addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    remembered((storage) => storage.setItem("theme", root.dataset.theme));
  });
}
