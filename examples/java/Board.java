import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A chess position, with the moves that led to it.
 *
 * <p>Squares are numbered a1 = 0, b1 = 1, ... h8 = 63. A piece is its kind times its colour, so a
 * black knight is KNIGHT * BLACK, which is -2.
 */
public class Board {
    public static final int WHITE = 1, BLACK = -1;
    public static final int NONE = 0, PAWN = 1, KNIGHT = 2, BISHOP = 3, ROOK = 4, QUEEN = 5, KING = 6;
    public static final String START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

    private static final String LETTERS = "kqrbnp.PNBRQK", RIGHTS = "KQkq";
    private static final int[] ROOK_HOMES = {7, 0, 63, 56}; // for each of those rights
    // Steps in files and ranks. A rook takes the first four directions, and a bishop the others.
    private static final int[][] DIRECTIONS = {
        {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    private static final int[][] JUMPS = {
        {1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
    // A random number for each piece on each square, each set of rights and each en passant file.
    private static final long[] KEYS = new Random(1).longs(13 * 64 + 16 + 8 + 1).toArray();

    private record Before(
        Move move, int piece, int taken, int rights, int enPassant, int quietPlies, long key) {}

    private final int[] squares = new int[64];
    private final int[] kings = new int[3]; // by colour + 1
    private final List<Before> history = new ArrayList<>();
    private int turn, rights, enPassant = -1, quietPlies, moveNumber;
    private long piecesKey;

    public Board(String fen) {
        String[] fields = fen.trim().split(" +");
        int square = 56;
        for (char letter : fields[0].toCharArray()) {
            if (letter == '/') {
                square -= 16;
            } else if (Character.isDigit(letter)) {
                square += letter - '0';
            } else {
                put(square++, LETTERS.indexOf(letter) - KING);
            }
        }
        turn = fields[1].equals("w") ? WHITE : BLACK;
        for (int i = 0; i < 4; i++) {
            rights |= fields[2].indexOf(RIGHTS.charAt(i)) < 0 ? 0 : 1 << i;
        }
        if (!fields[3].equals("-")) {
            enPassant = fields[3].charAt(0) - 'a' + 8 * (fields[3].charAt(1) - '1');
        }
        quietPlies = fields.length > 4 ? Integer.parseInt(fields[4]) : 0;
        moveNumber = fields.length > 5 ? Integer.parseInt(fields[5]) : 1;
    }

    /** WHITE or BLACK: the side to move. */
    public int turn() {
        return turn;
    }

    public int pieceAt(int square) {
        return squares[square];
    }

    public boolean inCheck() {
        return isAttacked(kings[turn + 1], -turn);
    }

    public boolean isCapture(Move move) {
        return squares[move.to()] != NONE || isEnPassant(move, squares[move.from()]);
    }

    /** The plies since a capture or a pawn move. At 100, the game is drawn. */
    public int quietPlies() {
        return quietPlies;
    }

    /** How often this position has been on the board before. At 2, the game is drawn. */
    public int repetitions() {
        int count = 0;
        for (int back = 2; back <= Math.min(quietPlies, history.size()); back += 2) {
            count += history.get(history.size() - back).key == key() ? 1 : 0;
        }
        return count;
    }

    /** A Zobrist hash: equal for equal positions, and nearly always different for others. */
    public long key() {
        long key = piecesKey ^ KEYS[13 * 64 + rights];
        key ^= enPassant < 0 ? 0 : KEYS[13 * 64 + 16 + enPassant % 8];
        return turn == WHITE ? key : key ^ KEYS[KEYS.length - 1];
    }

    /** Empty in checkmate and in stalemate. */
    public List<Move> legalMoves() {
        List<Move> moves = new ArrayList<>();
        for (int from = 0; from < 64; from++) {
            int kind = squares[from] * turn;
            if (kind == PAWN) {
                addPawnMoves(moves, from);
            } else if (kind > PAWN) {
                addPieceMoves(moves, from, kind);
            }
        }
        addCastling(moves);
        moves.removeIf(this::leavesKingAttacked);
        return moves;
    }

    /** Plays a legal move. */
    public void make(Move move) {
        int from = move.from(), to = move.to(), piece = squares[from], taken = squares[to];
        history.add(new Before(move, piece, taken, rights, enPassant, quietPlies, key()));
        if (isEnPassant(move, piece)) {
            put(to - 8 * turn, NONE);
        } else if (isCastling(move, piece)) {
            put(to > from ? to + 1 : to - 2, NONE);
            put((from + to) / 2, ROOK * turn);
        }
        put(from, NONE);
        put(to, move.promotion() == NONE ? piece : move.promotion() * turn);
        for (int i = 0; i < 4; i++) {
            if (from == ROOK_HOMES[i] || to == ROOK_HOMES[i] || from == (i < 2 ? 4 : 60)) {
                rights &= ~(1 << i);
            }
        }
        boolean doubleStep = piece == PAWN * turn && Math.abs(to - from) == 16;
        enPassant = doubleStep && pawnAttacks((from + to) / 2, -turn) ? (from + to) / 2 : -1;
        quietPlies = piece == PAWN * turn || taken != NONE ? 0 : quietPlies + 1;
        moveNumber += turn == BLACK ? 1 : 0;
        turn = -turn;
    }

    /** Takes back the last move that was made. */
    public void undo() {
        Before before = history.remove(history.size() - 1);
        int from = before.move.from(), to = before.move.to();
        turn = -turn;
        moveNumber -= turn == BLACK ? 1 : 0;
        rights = before.rights;
        enPassant = before.enPassant;
        quietPlies = before.quietPlies;
        put(to, before.taken);
        put(from, before.piece);
        if (isEnPassant(before.move, before.piece)) {
            put(to - 8 * turn, PAWN * -turn);
        } else if (isCastling(before.move, before.piece)) {
            put((from + to) / 2, NONE);
            put(to > from ? to + 1 : to - 2, ROOK * turn);
        }
    }

    /** Whether a piece of that colour attacks the square. */
    public boolean isAttacked(int square, int by) {
        for (int i = 0; i < 8; i++) {
            if (holds(step(square, JUMPS[i]), KNIGHT * by)) {
                return true;
            }
            int there = step(square, DIRECTIONS[i]);
            if (holds(there, KING * by)) {
                return true;
            }
            while (holds(there, NONE)) {
                there = step(there, DIRECTIONS[i]);
            }
            if (holds(there, QUEEN * by) || holds(there, (i < 4 ? ROOK : BISHOP) * by)) {
                return true;
            }
        }
        return pawnAttacks(square, by);
    }

    public String fen() {
        StringBuilder pieces = new StringBuilder(), castling = new StringBuilder();
        for (int i = 0; i < 64; i++) {
            pieces.append(i > 0 && i % 8 == 0 ? "/" : "").append(LETTERS.charAt(squares[i ^ 56] + KING));
        }
        String placement = pieces.toString();
        for (int gap = 8; gap > 0; gap--) {
            placement = placement.replace(".".repeat(gap), "" + gap);
        }
        for (int i = 0; i < 4; i++) {
            castling.append((rights >> i & 1) == 1 ? RIGHTS.charAt(i) : "");
        }
        return String.join(" ", placement, turn == WHITE ? "w" : "b",
            rights == 0 ? "-" : castling, enPassant < 0 ? "-" : Move.nameOf(enPassant),
            "" + quietPlies, "" + moveNumber);
    }

    private void addPawnMoves(List<Move> moves, int from) {
        int ahead = from + 8 * turn;
        if (squares[ahead] == NONE) {
            addPawnMove(moves, from, ahead);
            if (from / 8 == (turn == WHITE ? 1 : 6) && squares[ahead + 8 * turn] == NONE) {
                addPawnMove(moves, from, ahead + 8 * turn);
            }
        }
        for (int side = 0; side < 2; side++) {
            int to = step(ahead, DIRECTIONS[side]);
            if (to >= 0 && (squares[to] * turn < 0 || to == enPassant)) {
                addPawnMove(moves, from, to);
            }
        }
    }

    private static void addPawnMove(List<Move> moves, int from, int to) {
        if (to >= 8 && to < 56) {
            moves.add(new Move(from, to, NONE));
            return;
        }
        for (int kind = QUEEN; kind >= KNIGHT; kind--) {
            moves.add(new Move(from, to, kind));
        }
    }

    private void addPieceMoves(List<Move> moves, int from, int kind) {
        for (int i = kind == BISHOP ? 4 : 0; i < (kind == ROOK ? 4 : 8); i++) {
            int[] direction = kind == KNIGHT ? JUMPS[i] : DIRECTIONS[i];
            for (int to = step(from, direction); to >= 0; to = step(to, direction)) {
                if (squares[to] * turn <= 0) {
                    moves.add(new Move(from, to, NONE));
                }
                if (squares[to] != NONE || kind == KNIGHT || kind == KING) {
                    break;
                }
            }
        }
    }

    private void addCastling(List<Move> moves) {
        int king = kings[turn + 1], first = turn == WHITE ? 0 : 2;
        for (int i = first; i < first + 2; i++) {
            int towards = i == first ? 1 : -1;
            boolean possible = (rights >> i & 1) == 1;
            for (int between = king + towards; possible && between != ROOK_HOMES[i]; between += towards) {
                possible = squares[between] == NONE;
            }
            if (possible && !inCheck() && !isAttacked(king + towards, -turn)) {
                moves.add(new Move(king, king + 2 * towards, NONE));
            }
        }
    }

    private boolean leavesKingAttacked(Move move) {
        make(move);
        boolean attacked = isAttacked(kings[-turn + 1], turn);
        undo();
        return attacked;
    }

    private boolean pawnAttacks(int square, int by) {
        int behind = step(square, DIRECTIONS[by == WHITE ? 3 : 2]);
        return behind >= 0
            && (holds(step(behind, DIRECTIONS[0]), PAWN * by) || holds(step(behind, DIRECTIONS[1]), PAWN * by));
    }

    private boolean isEnPassant(Move move, int piece) {
        return Math.abs(piece) == PAWN && move.to() == enPassant;
    }

    private static boolean isCastling(Move move, int piece) {
        return Math.abs(piece) == KING && Math.abs(move.to() - move.from()) == 2;
    }

    /** The square that a step leads to, or -1 off the board. */
    private static int step(int square, int[] direction) {
        int file = square % 8 + direction[0], rank = square / 8 + direction[1];
        return file < 0 || file > 7 || rank < 0 || rank > 7 ? -1 : 8 * rank + file;
    }

    private boolean holds(int square, int piece) {
        return square >= 0 && squares[square] == piece;
    }

    private void put(int square, int piece) {
        piecesKey ^= keyOf(squares[square], square) ^ keyOf(piece, square);
        squares[square] = piece;
        if (Math.abs(piece) == KING) {
            kings[piece / KING + 1] = square;
        }
    }

    private static long keyOf(int piece, int square) {
        return piece == NONE ? 0 : KEYS[64 * (piece + KING) + square];
    }
}
