// The visitor's own affairs, which stay at the top of every page.

import { notificationsCanBeAskedFor } from "./attention.js";
import { countdown, timeUntil } from "./clocks.js";
import { button, byId, fill, linkButton, make } from "./dom.js";

/** @type {(words: Child[], ...controls: Child[]) => HTMLElement} */
const banner = (words, ...controls) => make("div.notice", {}, make("span", {}, ...words), ...controls);

/** @param {boolean} playing */
export function showOutage(playing) {
  const text = playing ? "Reconnecting… Your clock may be running." : "Reconnecting…";
  fill(byId("banners"), text, () => [make("p.notice.bad", {}, text)]);
}

/**
 * `shownGame` is the one that the page itself shows.
 * @type {(socket: Socket, me: Me | undefined, turn: Turn | undefined, shownGame: number) => void}
 */
export function showBanners(socket, me, turn, shownGame) {
  if (!me) return fill(byId("banners"), null, () => []);
  /** @type {(label: string, action: string, number?: number, kind?: string) => HTMLElement} */
  const does = (label, action, number, kind) => button(label, () => socket.send(action, { number }), kind);
  const challenges = me.offers.filter((offer) => offer.kind === "match");
  const ownGame = me.gameID !== shownGame && me.gameID;
  const otherDevice = me.gameElsewhere !== shownGame && !me.obstacle && me.gameElsewhere;
  const waiting = me.inPool && !me.gameID;
  const entry = me.gameID && !me.tournament?.pairing?.forfeitAt ? null : me.tournament;
  const facts = [challenges, me.seeks, ownGame && [ownGame, turn], otherDevice, waiting, me.staysInPool, entry, me.shutdownAt];

  fill(byId("banners"), facts, () => [
    me.shutdownAt !== null && banner(["The server shuts down in ", countdown(timeUntil(me.shutdownAt, me)), "."]),
    ownGame && banner(turnInWords(turn), linkButton(`/games/${ownGame}`, "Back to it", "primary")),
    otherDevice && banner(["Your game is going on somewhere else."], linkButton(`/games/${otherDevice}`, "Open it")),
    ...challenges.map((offer) =>
      offer.received
        ? banner(
            [`${offer.name} challenges you: ${termsOf(offer)}`],
            does("Accept", "accept", offer.number, "primary"),
            does("Decline", "decline", offer.number),
          )
        : banner([`Waiting for ${offer.name} to answer: ${termsOf(offer)}`], does("Withdraw", "withdraw", offer.number)),
    ),
    waiting &&
      banner(
        [me.staysInPool ? "You stay in the 211 pool, and are waiting to be paired." : "You are in the 211 pool, waiting to be paired."],
        offerToNotify(),
        does("Leave", "leave pool"),
      ),
    ...me.seeks.map((seek) =>
      banner([`You are seeking a game: ${seek.caption}`], offerToNotify(), does("Cancel", "unseek", seek.number)),
    ),
    entry && tournamentBanner(entry, me),
  ]);
}

function offerToNotify() {
  const offer = button("Notify me", () => Notification.requestPermission().then(() => offer.remove()), "quiet");
  return notificationsCanBeAskedFor() && offer;
}

/** @type {(turn: Turn | undefined) => Child[]} */
function turnInWords(turn) {
  if (!turn?.own) return ["Your game is going on."];
  return [`Your move against ${turn.opponent}. `, turn.deadline !== null && countdown(timeUntil(turn.deadline, turn))];
}

/** @param {Offer} offer */
function termsOf({ caption, color, fen, resumes }) {
  const start = resumes ? "Your stored game" : fen && `From ${fen}`;
  return [caption, color && `You play ${color}`, start].filter(Boolean).join(" · ");
}

/** @type {(entry: Entry, me: Me) => Child} */
function tournamentBanner(entry, me) {
  const page = `/tournaments/${entry.id}`;
  if (location.pathname === page && !entry.pairing) return null;
  const words = [make("a.name", { href: page }, make("bdi", {}, entry.title)), ...entryInWords(entry, me)];
  return banner(words, !entry.paused && offerToNotify());
}

/** @type {(entry: Entry, me: Me) => Child[]} */
function entryInWords({ startsAt, paused, pairing }, me) {
  const until = (/** @type {number} */ time) => countdown(timeUntil(time, me));
  if (startsAt) return [" starts in ", until(me.now + 1000 * (startsAt - me.wall)), ". Keep a page open, or you count as absent."];
  if (!pairing) return [paused ? ": you are paused." : ": your next game opens by itself. Keep a page open."];
  const { opponent, forfeitAt, opponentForfeitsAt } = pairing;
  if (forfeitAt) return [`: ${opponent} waits for you. You forfeit in `, until(forfeitAt), "."];
  if (opponentForfeitsAt) return [`: you play ${opponent}, who is awaited, and forfeits in `, until(opponentForfeitsAt), "."];
  return pairing.begun ? [`: your game with ${opponent} will go on.`] : [`: you play ${opponent} in `, until(pairing.startsAt), "."];
}
