// The list of those in the 211 pool.

import { byId, fill, make, playerLink } from "./dom.js";

/** @param {Lobby} lobby */
export function showPool({ pool, paused }) {
  fill(byId("pool"), [pool, paused], () => [
    paused && make("li.muted", {}, "The pool is paused."),
    ...pool.map(({ name, rating, playing }) =>
      make(
        "li",
        {},
        make("span.grow", {}, playerLink(name)),
        make("span.tag", {}, playing ? "playing" : "waiting"),
        make("span.number", {}, String(rating)),
      ),
    ),
    !pool.length && make("li.muted", {}, "Nobody is in the pool."),
  ]);
}
