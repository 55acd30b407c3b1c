// Keeps the screen on. A browser drops the lock whenever the page is out of sight.

/** @type {Promise<WakeLockSentinel | null> | null} */
let lock = null;

const request = () => navigator.wakeLock?.request("screen").catch(() => null) ?? Promise.resolve(null);

/** @param {boolean} wanted */
export function keepAwake(wanted) {
  if (!wanted) lock?.then((held) => held?.release());
  lock = wanted ? (lock ?? request()) : null;
}

async function renew() {
  const held = await lock;
  if (lock && !document.hidden && (!held || held.released)) lock = request();
}
document.addEventListener("visibilitychange", renew);
addEventListener("pointerup", renew); // Safari grants it only after a touch
