// Keeps the visitor in the hall from any page, and brings them their own news.

import { callAttention, notify, setTitle, yieldToOtherTabs } from "./attention.js";
import { showBanners, showOutage } from "./banners.js";
import { all, make, sleep } from "./dom.js";
import { isSubmitting } from "./frame.js";
import { Socket } from "./socket.js";
import { play } from "./sounds.js";
import { recall, remember } from "./storage.js";
import { refusalInWords, toast } from "./toasts.js";

const BRIEF_OUTAGE_MS = 700; // which is not worth a banner
const SOUND_MS = 600;

/**
 * Opens the socket. `query` names the `game`, the `lobby` or the `chat` that the page shows.
 * With `asGuest`, even a visitor who has not logged in enters the hall.
 * @param {Record<string, string>} [query]
 * @param {{asGuest?: boolean, onRefusal?: (words: Child[]) => void}} [options]
 */
export function connect(query = {}, { asGuest = false, onRefusal = (words) => toast(...words) } = {}) {
  const socket = new Socket(query);
  const shownGame = Number(query.game ?? 0);
  /** @type {Me | undefined} */
  let me;
  /** @type {Turn | undefined} */
  let turn;
  let [down, justOpened, outageTimer] = [false, true, 0];

  const show = () => (down ? showOutage(Boolean(me?.gameID)) : showBanners(socket, me, turn, shownGame));
  const arrive = () => me && (asGuest || !me.guest) && !(me.present || me.elsewhere || me.obstacle) && socket.send("arrive");

  socket.on("open", () => (justOpened = true));
  socket.on("connection", ({ up }) => {
    clearTimeout(outageTimer);
    outageTimer = setTimeout(() => ((down = !up), show()), up ? 0 : BRIEF_OUTAGE_MS);
  });
  socket.on("me", (update) => {
    const before = me;
    me = update;
    if (before && before.guest !== me.guest) return reload();
    // A page that another device has displaced waits to be used, or it might take over a game.
    if (justOpened && (!before || before.present)) arrive();
    justOpened = false;
    if (turn?.gameID !== me.gameID) turn = undefined;
    if (me.gameID !== shownGame && !turn) setTitle("game", "");
    show();
    showCounts(me);
    announce(before, me);
    openOwnGame(me, shownGame);
  });
  for (const type of ["pointerdown", "keydown", "focus"]) addEventListener(type, () => socket.isOpen && arrive());

  socket.on("turn", (update) => {
    const moved = turn && turn.ply !== update.ply;
    turn = update;
    setTitle("game", turn.own ? "Your move" : "");
    if (moved && turn.own && !turn.shown) {
      callAttention(`move ${turn.gameID} ${turn.ply}`, `Your move against ${turn.opponent}`, `/games/${turn.gameID}`);
    }
    show();
  });
  socket.on("stranger", () => me && reload()); // logged out, or a guest after a restart
  socket.on("pong", ({ version }) => version !== document.body.dataset.static && reload()); // an upgrade
  socket.on("refusal", (refusal) => onRefusal(refusalInWords(refusal)));
  socket.on("notice", ({ text, link }) => toast(link ? make("a", { href: link }, text) : text));
  socket.on("speech", ({ voice, name, text, when, to, gameID, earlier }) => {
    if (earlier || to || !["tell", "say", "announcement"].includes(voice)) return;
    const link = voice === "announcement" ? "/chat" : `/chat#${name}`;
    if (!("chat" in query || gameID === shownGame)) toast(make("a", { href: link }, name), ": ", make("bdi", {}, text));
    callAttention(`talk ${when}`, `${name}: ${text}`, link);
  });
  return socket;
}

/** For a page with nothing live on it. */
export function stayConnected() {
  if ("connects" in document.body.dataset) connect();
}

function reload() {
  if (!isSubmitting()) location.reload();
}

/** @param {Me} me */
function showCounts({ unreadMessages, unseenTells, gameID, rated }) {
  const counts = { messages: unreadMessages, tells: unseenTells, all: unreadMessages + unseenTells };
  for (const [kind, count] of Object.entries(counts)) {
    for (const badge of all(`[data-count=${kind}]`)) badge.textContent = count ? String(count) : "";
  }
  setTitle("talk", unseenTells ? `(${unseenTells})` : "");
  for (const form of all("#log-out")) {
    form.dataset.confirm = gameID ? `Your ${rated ? "rated " : ""}game goes on without you, and you may lose it.` : "";
  }
}

/** @type {(before: Me | undefined, me: Me) => void} */
function announce(before, me) {
  const challenges = me.offers.filter(({ kind, received }) => received && kind === "match");
  setTitle("challenge", challenges.length ? `${challenges[0].name} challenges you` : "");
  if (!before) return;
  for (const { number, name, kind, received } of me.offers) {
    if (!received || before.offers.some((offer) => offer.number === number)) continue;
    callAttention(`offer ${number}`, kind === "match" ? `${name} challenges you` : `${name} makes you an offer`);
  }
  const opponent = me.tournament?.pairing?.opponent;
  if (opponent && opponent !== before.tournament?.pairing?.opponent) {
    callAttention(`pairing ${opponent}`, `You are paired with ${opponent}`);
  }
}

/**
 * One tab opens each game, once. It goes by the state, since a page may have missed the start.
 * @type {(me: Me, shownGame: number) => Promise<void>}
 */
async function openOwnGame({ gameID }, shownGame) {
  if (!gameID || gameID === shownGame) return remember("opened", String(gameID ?? ""));
  await yieldToOtherTabs();
  if (recall("opened") === String(gameID)) return;
  remember("opened", String(gameID));
  if (document.hidden) {
    // From this page, since the next has had no touch that would let it make a sound.
    setTitle("game", "Your game has begun");
    play("start");
    await Promise.all([notify("Your game has begun", `/games/${gameID}`), sleep(SOUND_MS)]);
  }
  location.assign(`/games/${gameID}`);
}
