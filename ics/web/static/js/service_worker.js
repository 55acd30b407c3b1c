// It keeps no page and no game, so nothing stale can show. When a page cannot be fetched, it says so.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const CACHE = location.href; // which has the version
const OFFLINE = "/offline";
const ITS_FILES = ["../css/site.css", "../icon.svg", "theme.js", "pages/offline.js", "socket.js"].map(
  (path) => new URL(path, location.href).href,
);

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([OFFLINE, ...ITS_FILES])));
  worker.skipWaiting();
});

worker.addEventListener("activate", (event) => {
  const tidy = async () => {
    await worker.registration.navigationPreload?.enable();
    for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
    await worker.clients.claim();
  };
  event.waitUntil(tidy());
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && request.method === "GET") event.respondWith(pageFor(event));
  else if (ITS_FILES.includes(request.url)) event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
});

/** @param {FetchEvent} event */
async function pageFor({ request, preloadResponse }) {
  const response = await Promise.resolve(preloadResponse).then((early) => early ?? fetch(request)).catch(() => null);
  if (response && ![502, 504].includes(response.status)) return response; // those are a proxy's
  return (await caches.match(OFFLINE)) ?? response ?? Response.error();
}

worker.addEventListener("notificationclick", (event) => {
  const open = async () => {
    const [wanted, tabs] = [new URL(event.notification.data, location.href), await worker.clients.matchAll({ type: "window" })];
    const tab = tabs.find(({ url }) => new URL(url).pathname === wanted.pathname);
    await (tab ? tab.focus() : worker.clients.openWindow(wanted));
  };
  event.notification.close();
  event.waitUntil(open());
});
