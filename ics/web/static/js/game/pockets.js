// Crazyhouse's pieces in hand, beside each seat. One is dropped by dragging, or by two clicks.

import { all, byId, fill, make } from "../dom.js";
import { COLORS, ROLES } from "../ground.js";

/** @type {(role: Role, square?: string) => string} */
export const dropOf = (role, square = "") => `${Object.keys(ROLES).find((letter) => ROLES[letter] === role)}@${square}`;

/**
 * @param {Position} position
 * @param {Color} near
 * @param {Color | undefined} movable Who may pick a piece.
 * @param {Role | null} chosen The one that they have picked.
 * @param {(role: Role, event?: MouseEvent | TouchEvent) => void} onPick With the event, if it can begin a drag.
 */
export function showPockets({ fen }, near, movable, chosen, onPick) {
  const held = fen.match(/\[(\w*)\]/)?.[1] ?? "";
  for (const color of COLORS) {
    const pocket = byId(color === near ? "near-pocket" : "far-pocket");
    const own = [...held].filter((letter) => (letter < "a") === (color === "white")).join("").toUpperCase();
    const slot = (/** @type {string} */ letter) => {
      const [role, count] = [ROLES[letter], own.split(letter).length - 1];
      if (!count) return null;
      const properties = { disabled: color !== movable, ariaLabel: `${color} ${role} in hand: ${count}` };
      const button = make("button", properties, make(`piece.${color}.${role}`), count > 1 && make("b", {}, `${count}`));
      button.dataset.role = role;
      for (const type of /** @type {const} */ (["mousedown", "touchstart"])) {
        button.addEventListener(type, (event) => {
          event.preventDefault(); // or a touch would come again as a mouse
          if (!button.disabled) onPick(role, event);
        });
      }
      button.onclick = (event) => event.detail || onPick(role); // by the keyboard
      return button;
    };
    fill(pocket, [color, own, movable], () => [..."PNBRQ"].map(slot));
    for (const button of all("button", pocket)) button.ariaPressed = String(color === movable && button.dataset.role === chosen);
  }
}
