// Those who are here.

import { make } from "./dom.js";

/**
 * Friends, then people, then engines, then the house bots; each kind by name.
 * @type {(people: Person[], friends: string[]) => Person[]}
 */
export function inOrder(people, friends) {
  const rank = (/** @type {Person} */ { name, kind }) => (friends.includes(name) ? 0 : kind ? (kind === "engine" ? 2 : 3) : 1);
  return people.toSorted((one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name));
}

/** @type {(person: Person, friends: string[]) => Child[]} */
export const tagsOf = ({ name, kind, rating }, friends) => [
  rating && make("small", {}, ` ${rating}`),
  ...[kind, friends.includes(name) && "friend"].flatMap((tag) => (tag ? [" ", make("span.tag", {}, tag)] : [])),
];
