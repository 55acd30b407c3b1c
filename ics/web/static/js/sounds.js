// The sounds, which are made on the spot from a few fading tones.

import { recall } from "./storage.js";

/** Each tone is [hertz, when it starts, how long it lasts, loudness], with times in seconds. */
const SOUNDS = {
  move: [[190, 0, 0.08, 0.5], [520, 0, 0.045, 0.3], [1150, 0, 0.02, 0.12]],
  capture: [[330, 0, 0.05, 0.4], [1400, 0, 0.025, 0.2], [160, 0.045, 0.1, 0.55], [760, 0.045, 0.05, 0.25]],
  check: [[190, 0, 0.08, 0.5], [520, 0, 0.045, 0.3], [988, 0.03, 0.22, 0.14]],
  low: [[1175, 0, 0.12, 0.22], [1175, 0.16, 0.12, 0.22], [1175, 0.32, 0.12, 0.22]],
  start: [[523, 0, 0.25, 0.22], [659, 0.09, 0.25, 0.22], [784, 0.18, 0.4, 0.22]],
  end: [[659, 0, 0.3, 0.18], [523, 0.14, 0.5, 0.18]],
  notice: [[784, 0, 0.2, 0.2], [1047, 0.11, 0.35, 0.2]],
};

/** @type {AudioContext | undefined} */
let context;
let touches = 0;

export const soundIsOn = () => recall("sound") !== "off";

/** A browser may keep a page silent until it has been touched. */
function ready() {
  context ??= new AudioContext();
  return context.resume().then(() => /** @type {AudioContext} */ (context));
}

/** @param {keyof typeof SOUNDS} name */
export async function play(name) {
  if (!soundIsOn()) return;
  const before = touches;
  const audio = await ready();
  if (touches !== before) return; // it had to wait for a touch, and would now be out of place
  for (const [frequency, after, length, loudness] of SOUNDS[name]) {
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    const start = audio.currentTime + after;
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(loudness, start + 0.003);
    volume.gain.exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}

for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, () => {
    touches++;
    if (soundIsOn() && context?.state !== "running") ready();
  });
}
