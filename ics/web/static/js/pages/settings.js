// The settings that belong to this browser: its look, its sounds and its notifications.

import { notificationsCanBeAskedFor } from "../attention.js";
import { byId } from "../dom.js";
import { setLook } from "../frame.js";
import { stayConnected } from "../site.js";
import { play, soundIsOn } from "../sounds.js";
import { recall, remember } from "../storage.js";

const NOTIFICATIONS = {
  granted: "They are on, for when the site is out of sight.",
  denied: "This browser blocks them for this site. Its own settings can allow them.",
  default: "For a turn, a challenge or a pairing, when the site is out of sight.",
};
const [form, sound] = [byId("looks", HTMLFormElement), byId("sound", HTMLInputElement)];

function showNotifications() {
  byId("notify").hidden = !notificationsCanBeAskedFor();
  byId("notifications").textContent = !isSecureContext
    ? "A browser allows them only over HTTPS."
    : (NOTIFICATIONS[window.Notification?.permission] ?? "Here they need the site to be on the home screen.");
}

for (const kind of /** @type {const} */ (["theme", "board"])) {
  for (const option of /** @type {RadioNodeList} */ (form.elements.namedItem(kind))) {
    option.checked = option.value === recall(kind);
    option.onchange = () => setLook(kind, option.value);
  }
}
sound.checked = soundIsOn();
sound.onchange = () => (remember("sound", sound.checked ? "on" : "off"), play("move"));
byId("notify").onclick = () => Notification.requestPermission().then(showNotifications);
showNotifications();
stayConnected();
