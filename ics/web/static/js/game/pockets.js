// Crazyhouse's pieces in hand, beside each seat. One is dropped by dragging, or by two clicks.

import { byId, fill, make } from "../dom.js";

const ROLES = { P: "pawn", N: "knight", B: "bishop", R: "rook", Q: "queen" };

export const dropOf = (role, square) => `${Object.keys(ROLES).find((letter) => ROLES[letter] === role)}@${square}`;

/** `onPick` gets a role, and the event if it can begin a drag. `movable` may pick, and holds `chosen`. */
export function showPockets({ fen }, near, movable, chosen, onPick) {
  const held = fen.match(/\[(\w*)\]/)?.[1] ?? "";
  for (const color of ["white", "black"]) {
    const pocket = byId(color === near ? "near-pocket" : "far-pocket");
    const own = [...held].filter((letter) => (letter < "a") === (color === "white")).join("").toUpperCase();
    const slot = ([letter, role]) => {
      const count = own.split(letter).length - 1;
      if (!count) return null;
      const properties = { type: "button", disabled: color !== movable, ariaLabel: `${color} ${role} in hand: ${count}` };
      const button = make("button", properties, make(`piece.${color}.${role}`), count > 1 && make("b", {}, `${count}`));
      button.dataset.role = role;
      button.onmousedown = button.ontouchstart = (event) => {
        event.preventDefault(); // or a touch would come again as a mouse
        if (!button.disabled) onPick(role, event);
      };
      button.onclick = (event) => event.detail || onPick(role); // by the keyboard
      return button;
    };
    fill(pocket, [color, own, movable], () => Object.entries(ROLES).map(slot));
    for (const button of pocket.children) button.ariaPressed = !button.disabled && button.dataset.role === chosen;
  }
}
