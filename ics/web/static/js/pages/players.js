// Who is here, and what can be done with each.

import { byId, fill, linkButton, make, playerLink } from "../dom.js";
import { inOrder, tagsOf } from "../people.js";
import { connect } from "../site.js";

const list = byId("present");
const friends = list.dataset.friends?.split(" ") ?? [];
const socket = connect({ lobby: "players" });
/** @type {Person[]} */
let people = [];
let myName = "";

/** @param {Person} person */
function row(person) {
  const { name, kind, gameID, open } = person;
  const other = name !== myName;
  /** @type {(href: string, label: string, kind?: string) => HTMLElement} */
  const link = (href, label, kind = "") => Object.assign(linkButton(href, label, `small ${kind}`), { ariaLabel: `${label} ${name}` });
  return make(
    "li",
    {},
    make("span.grow", {}, playerLink(name), ...tagsOf(person, friends)),
    gameID && link(`/games/${gameID}`, "Watch"),
    other && kind !== "house bot" && link(`/chat#${name}`, "Tell"),
    other && open && link(`/play?opponent=${name}`, "Challenge", "primary"),
  );
}

const show = () => fill(list, [people, myName], () => (people.length ? people.map(row) : [make("li.muted", {}, "Nobody is here.")]));

socket.on("me", ({ name }) => ((myName = name ?? ""), show()));
socket.on("lobby", ({ present, online }) => {
  people = inOrder(present, friends);
  byId("counts").textContent = `${online} online${online > present.length ? `, of whom ${present.length} are listed` : ""}`;
  show();
});
