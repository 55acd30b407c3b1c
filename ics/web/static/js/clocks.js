// Shows clocks, and keeps those that run ticking. The server alone decides who has flagged.

const LOW_MS = 20_000;
const deadlines = new Map();

/** `clocks` is as the server sends it, and `now` the server's time when it did. */
export function showClock(element, clocks, color, now) {
  const running = clocks?.running === color;
  element.classList.toggle("running", running);
  deadlines.delete(element);
  if (running) deadlines.set(element, performance.now() + clocks[color] - (now - clocks.since));
  if (clocks) write(element, running ? deadlines.get(element) - performance.now() : clocks[color]);
  else element.textContent = "";
}

function write(element, remaining) {
  const ms = Math.max(0, remaining);
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  const tenths = ms < 10_000 ? `.${Math.floor(ms / 100) % 10}` : "";
  const text = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}${tenths}`;
  if (element.textContent !== text) element.textContent = text;
  element.classList.toggle("low", ms < LOW_MS);
}

setInterval(() => {
  for (const [element, deadline] of deadlines) {
    if (element.isConnected) write(element, deadline - performance.now());
    else deadlines.delete(element);
  }
}, 100);
