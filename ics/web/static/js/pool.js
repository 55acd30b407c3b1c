// The list of those in the 211 pool.

import { byId, fill, make, playerLink } from "./dom.js";

export function showPool({ pool, paused }) {
  const remark = (text) => make("li.muted", {}, text);
  fill(byId("pool"), [pool, paused], () => [
    paused && remark("The pool is paused."),
    ...pool.map(({ name, rating, playing }) =>
      make(
        "li",
        {},
        make("span.grow", {}, playerLink(name)),
        make("span.tag", {}, playing ? "playing" : "waiting"),
        make("span.number", {}, String(rating)),
      ),
    ),
    !pool.length && remark("Nobody is in the pool."),
  ]);
}
