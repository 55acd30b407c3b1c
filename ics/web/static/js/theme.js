// A plain script and not a module, so that it runs before the page is first painted.
try {
  for (const key of ["theme", "board"]) document.documentElement.dataset[key] = localStorage.getItem(key) ?? "";
} catch {
  // Storage is blocked along with cookies.
}
