// The page's WebSocket, which reconnects by itself. Each message has a type to listen for.

const LONGEST_WAIT_MS = 8000;

export class Socket {
  #url;
  #socket;
  #failures = 0;
  #leaving = false;
  #listeners = new Map();

  constructor(query) {
    this.#url = `${location.origin.replace("http", "ws")}/live?${new URLSearchParams(query)}`;
    this.#connect();
    addEventListener("pagehide", () => {
      this.#leaving = true;
      this.#socket.close();
    });
    addEventListener("pageshow", (event) => event.persisted && location.reload());
  }

  /** Besides the server's types there are "open" and "closed". */
  on(type, listener) {
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  /** The actions and their fields are those of ics/web/messages.py. */
  send(action, fields = {}) {
    if (this.#socket.readyState === WebSocket.OPEN) {
      this.#socket.send(JSON.stringify({ do: action, ...fields }));
    } else {
      this.#emit({ type: "refusal", text: "The server cannot be reached just now." });
    }
  }

  #emit(message) {
    for (const listener of this.#listeners.get(message.type) ?? []) listener(message);
  }

  #connect() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => {
      this.#failures = 0;
      this.#emit({ type: "open" });
    };
    this.#socket.onmessage = (event) => this.#emit(JSON.parse(event.data));
    this.#socket.onclose = () => {
      if (this.#leaving) return;
      this.#emit({ type: "closed" });
      const wait = Math.min(LONGEST_WAIT_MS, 500 * 2 ** this.#failures++);
      setTimeout(() => this.#connect(), wait * (0.5 + Math.random() / 2));
    };
  }
}
