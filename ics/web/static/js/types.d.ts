// What the server sends, for the type checker. Times are the server's, in milliseconds, unless said.

type Color = import("@lichess-org/chessground/types").Color;
type Square = import("@lichess-org/chessground/types").Key;
type Role = import("@lichess-org/chessground/types").Role;
type Ground = import("@lichess-org/chessground/api").Api;
type Socket = import("./socket.js").Socket;

type Child = Node | string | false | 0 | null | undefined;
type TagOf<S> = S extends `${infer Tag}.${string}` ? Tag : S;
type ElementOf<S> = TagOf<S> extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[TagOf<S>] : HTMLElement;

interface Stamped {
  now: number;
  /** By `performance.now()`. The socket adds it. */
  received: number;
}

interface Side {
  name: string;
  guest: boolean;
  rating: number | null;
  ratingChange: number | null;
  hosted: number | null;
  byHand: boolean;
}

interface Clocks {
  white: number;
  black: number;
  running?: Color;
  since?: number;
}

interface Position {
  fen: string;
  check?: boolean;
  uci?: string | null;
  san?: string | null;
}

interface Step extends Position {
  material: number;
  clock: number;
}

interface Game extends Stamped {
  gameID: number;
  white: Side;
  black: Side;
  status: string;
  result: string;
  reason: string | null;
  caption: string;
  variant: string;
  origin: "match" | "pool" | "tournament" | "api";
  rated: boolean;
  binding: boolean;
  losing: boolean;
  sameDirection: boolean;
  mustCapture: boolean;
  halfMoves: number;
  /** The number of the first of `steps`. */
  first: number;
  steps: Step[];
  legalMoves: string[];
  clocks: Clocks | null;
  firstMoveBy?: number | null;
  pausedUntil?: number | null;
  awayUntil?: Partial<Record<Color, number>>;
}

interface Offer {
  number: number;
  kind: string;
  received: boolean;
  name: string;
  plies?: number;
  caption?: string;
  color?: Color | null;
  fen?: string | null;
  resumes?: boolean;
}

interface Seek {
  number: number;
  name: string;
  rating: number | null;
  caption: string;
  color: Color | null;
  rated: boolean;
}

interface Entry {
  id: number;
  title: string;
  /** In seconds since 1970, like `wall`. */
  startsAt: number | null;
  paused: boolean;
  pairing: {
    opponent: string;
    round: number | null;
    begun: boolean;
    startsAt: number;
    forfeitAt: number | null;
    opponentForfeitsAt: number | null;
  } | null;
}

interface Me extends Stamped {
  wall: number;
  name: string | null;
  guest: boolean;
  present: boolean;
  elsewhere: boolean;
  obstacle: string | null;
  gameID: number | null;
  gameElsewhere: number | null;
  lastGameID: number | null;
  rated: boolean;
  againstBot: boolean;
  inPool: boolean;
  staysInPool: boolean;
  offers: Offer[];
  seeks: Seek[];
  stored: { gameID: number; opponent: string; caption: string; here: boolean }[];
  tournament: Entry | null;
  shutdownAt: number | null;
  unreadMessages: number;
  unseenTells: number;
}

interface Turn extends Stamped {
  gameID: number;
  opponent: string;
  ply: number;
  own: boolean;
  deadline: number | null;
  /** Whether another tab has the game open. */
  shown: boolean;
}

interface Speech {
  voice: string;
  name: string;
  text: string;
  when: number;
  channel: number | null;
  to: string | null;
  gameID: number | null;
  /** Whether it was said before this socket opened. */
  earlier: boolean;
}

interface Refusal {
  text: string;
  remedy?: string;
  link?: string | null;
}

interface MiniGame {
  gameID: number;
  white: Side;
  black: Side;
  caption: string;
  fen: string;
  uci: string | null;
  clocks: Clocks | null;
  end: { result: string; reason: string } | null;
}

interface Person {
  name: string;
  kind: string | null;
  guest: boolean;
  rating: number | null;
  gameID: number | null;
  open: boolean;
}

/** Each feed has only the parts that its page shows. */
interface Lobby extends Stamped {
  version: string;
  viewers: number;
  games: MiniGame[];
  playing: number;
  online: number;
  pool: { name: string; rating: number; playing: boolean }[];
  paused: boolean;
  seeks: Seek[];
  bots: { name: string; level: number | null; variants: string[] }[];
  people: string[];
  present: Person[];
  gameID: number | null;
}

/** From White's side. It has one of the three. */
interface Score {
  cp?: number;
  mate?: number;
  result?: string;
}

interface Messages {
  me: Me;
  turn: Turn;
  game: Game;
  lobby: Lobby;
  speech: Speech;
  refusal: Refusal;
  remark: { text: string };
  notice: { text: string; link: string | null };
  hint: { uci: string; san: string };
  lines: { fen: string; depth: number; lines: { score: Score; uci: string; sans: string[] }[] };
  pong: { version: string };
  stranger: object;
  // The socket's own:
  open: object;
  connection: { up: boolean };
}

interface ReviewedMove {
  ply: number;
  san: string;
  best: string;
  bestUCI: string;
  line: string[];
  judgement: "inaccuracy" | "mistake" | "blunder" | null;
  score: Score;
  seconds: number;
  engine: { score: Score; depth: number; nodes: number } | null;
}

interface Accuracy {
  moves: number;
  accuracy: number;
  averageLoss: number;
}

interface ReviewedSide extends Accuracy, Record<"inaccuracy" | "mistake" | "blunder", number> {
  name: string;
  phases: Record<string, Accuracy>;
}

interface GameReview extends Record<Color, ReviewedSide> {
  complete: boolean;
  start: Score | null;
  opening: { eco: string | null; name: string | null };
  moves: ReviewedMove[];
}

interface TreeNode extends Position {
  parent?: TreeNode;
  /** The first is the main line. */
  children: TreeNode[];
  /** The legal ones, once they have been asked for. */
  moves?: Position[];
  opening?: { eco: string; name: string } | null;
  outcome?: string | null;
}
