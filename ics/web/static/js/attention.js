// Reaches a player who is looking elsewhere: by the title, a sound, and a notification if allowed.

import { sleep } from "./dom.js";
import { play } from "./sounds.js";
import { recall, remember } from "./storage.js";

const SAME_NEWS_MS = 10_000;
/** The first that is set shows. */
const titles = { game: "", challenge: "", talk: "", page: document.title };

/** @type {(kind: keyof typeof titles, text: string) => void} */
export function setTitle(kind, text) {
  titles[kind] = text;
  document.title = [titles.game || titles.challenge || titles.talk, titles.page].filter(Boolean).join(" · ");
}

/** Lets a tab that is in sight go first, and spreads out the others. */
export const yieldToOtherTabs = () => (document.hidden ? sleep(200 + 300 * Math.random()) : Promise.resolve());

/**
 * Of all the tabs that have the same news, only one sounds.
 * @type {(key: string, text: string, link?: string) => Promise<void>}
 */
export async function callAttention(key, text, link) {
  await yieldToOtherTabs();
  if (Date.now() - (JSON.parse(recall("news") || "{}")[key] ?? 0) < SAME_NEWS_MS) return;
  const lately = Object.entries(JSON.parse(recall("news") || "{}")).slice(-10);
  remember("news", JSON.stringify({ ...Object.fromEntries(lately), [key]: Date.now() }));
  play("notice");
  await notify(text, link);
}

export const notificationsCanBeAskedFor = () => window.Notification?.permission === "default" && isSecureContext;

/**
 * Only from a tab that is out of sight. A tap on it leads to the link.
 * @param {string} text
 */
export async function notify(text, link = location.pathname) {
  if (!document.hidden || window.Notification?.permission !== "granted") return;
  const options = { tag: "chess", renotify: true, data: link, icon: new URL("../icons/icon-192.png", import.meta.url).href };
  await (await navigator.serviceWorker?.getRegistration())?.showNotification(text, options).catch(() => {});
}

document.addEventListener("visibilitychange", async () => {
  const worker = document.hidden ? undefined : await navigator.serviceWorker?.getRegistration();
  for (const notification of (await worker?.getNotifications?.()) ?? []) notification.close();
});
