// The page's WebSocket, which notices when it has died, and reconnects by itself.

const PING_MS = 2500; // and one that is unanswered at the next means trouble
const PROBE_MS = 1500;
const HANDSHAKE_MS = 15_000;
const HANDSHAKE_IN_SILENCE_MS = 5000;
const LONGEST_WAIT_MS = 3000;
const LONGEST_WAIT_IF_FULL_MS = 15_000;

/**
 * Whether the server itself answers, and not only a proxy before it. Silence proves nothing, since
 * the browser may have tried an old connection that is dead.
 * @returns {Promise<"up" | "down" | "silent">}
 */
export const probe = (ms = PROBE_MS) =>
  fetch("/healthz", { signal: AbortSignal.timeout(ms) }).then(
    ({ headers }) => (headers.get("Content-Type")?.includes("json") ? "up" : "down"),
    ({ name }) => (name === "TimeoutError" ? "silent" : "down"),
  );

export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, ((message: any) => void)[]>} */
  #listeners = new Map();
  #query;
  #unanswered = false;
  #leaving = false;
  /** @type {object | null} A new one each time that the connection is lost. */
  #outage = null;
  #wake = () => {};

  /** @param {Record<string, string>} query */
  constructor(query) {
    this.#query = query;
    this.#start();
    setInterval(() => this.#check(), PING_MS);
    addEventListener("online", () => this.#wake());
    document.addEventListener("visibilitychange", () => this.#wake());
    addEventListener("pagehide", () => {
      this.#leaving = true;
      this.#socket?.close();
    });
    addEventListener("pageshow", (event) => event.persisted && location.reload());
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * @template {keyof Messages} T
   * @param {T} type
   * @param {(message: Messages[T]) => unknown} listener
   */
  on(type, listener) {
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  /**
   * The actions and their fields are those of ics/web/messages.py.
   * @param {string} action
   */
  send(action, fields = {}) {
    if (this.isOpen) this.#socket?.send(JSON.stringify({ do: action, ...fields }));
    else this.#emit("refusal", { text: "The server cannot be reached just now." });
  }

  /** @param {Record<string, string>} query */
  switchTo(query) {
    this.#query = query;
    this.#adopt(undefined);
    this.#start();
  }

  /** @type {(type: string, message: object) => void} */
  #emit(type, message) {
    for (const listener of this.#listeners.get(type) ?? []) listener(message);
  }

  async #start() {
    if (!(await this.#connect()) && !this.isOpen) this.#mend();
  }

  #check() {
    if (!this.isOpen) return;
    if (this.#unanswered) return this.#mend();
    this.#unanswered = true;
    this.send("ping");
  }

  /** A silent socket is kept until a new one opens, since it may only be slow. */
  async #mend() {
    if (this.#outage || this.#leaving) return;
    const outage = (this.#outage = {});
    this.#emit("connection", { up: false });
    for (let wait = 300; this.#outage === outage; ) {
      await new Promise((wake) => setTimeout((this.#wake = () => wake(null)), wait * (0.5 + Math.random() / 2)));
      // By a plain request first, since Firefox holds a WebSocket back for longer after each failure.
      const server = this.#outage === outage && (await probe());
      if (server !== "down" && this.#outage === outage) await this.#connect(server === "up" ? HANDSHAKE_MS : HANDSHAKE_IN_SILENCE_MS);
      wait = Math.min(2 * wait, server === "up" ? LONGEST_WAIT_IF_FULL_MS : LONGEST_WAIT_MS);
    }
  }

  /** @returns {Promise<boolean>} Whether it opened. */
  #connect(patience = HANDSHAKE_MS) {
    const query = this.#query;
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/live?${new URLSearchParams(query)}`);
    const giveUp = setTimeout(() => socket.close(), patience);
    return new Promise((resolve) => {
      socket.onclose = () => resolve(false);
      socket.onopen = () => {
        clearTimeout(giveUp);
        resolve(true);
        if (query !== this.#query || (this.isOpen && !this.#outage)) return socket.close();
        this.#adopt(socket);
        this.#heard();
        this.#emit("open", {});
      };
    });
  }

  /** @param {WebSocket | undefined} socket */
  #adopt(socket) {
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.#socket = socket;
    if (!socket) return;
    socket.onclose = () => this.#mend();
    socket.onmessage = ({ data }) => {
      this.#heard();
      const message = JSON.parse(data);
      this.#emit(message.type, { ...message, received: performance.now() });
    };
  }

  #heard() {
    this.#unanswered = false;
    if (!this.#outage) return;
    this.#outage = null;
    this.#emit("connection", { up: true });
  }
}
