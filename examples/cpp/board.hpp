// A chess position, with the moves that led to it.
//
// Squares are numbered a1 = 0, b1 = 1, ... h8 = 63. A piece is its kind times its colour, so a
// black knight is KNIGHT * BLACK, which is -2.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <sstream>
#include <string>
#include <vector>

constexpr int WHITE = 1, BLACK = -1;
constexpr int NONE = 0, PAWN = 1, KNIGHT = 2, BISHOP = 3, ROOK = 4, QUEEN = 5, KING = 6;
constexpr const char* START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

inline std::string nameOf(int square) { return {char('a' + square % 8), char('1' + square / 8)}; }

// Castling is the king's move of two squares. A promotion names a kind of piece.
struct Move {
    int from, to, promotion = NONE;

    bool operator==(Move other) const {
        return from == other.from && to == other.to && promotion == other.promotion;
    }

    // Such as e2e4 or e7e8q.
    std::string text() const {
        return nameOf(from) + nameOf(to) + (promotion ? std::string(1, " pnbrqk"[promotion]) : "");
    }
};

class Board {
public:
    explicit Board(const std::string& fen = START) {
        std::string placement, side, castling, passed;
        std::istringstream(fen) >> placement >> side >> castling >> passed >> quiet >> moveNumber;
        int square = 56;
        for (char letter : placement) {
            if (letter == '/') square -= 16;
            else if (letter <= '8') square += letter - '0';
            else put(square++, int(std::string(LETTERS).find(letter)) - KING);
        }
        mover = side == "w" ? WHITE : BLACK;
        for (int i = 0; i < 4; i++) rights |= (castling.find(RIGHTS[i]) != std::string::npos) << i;
        if (passed != "-") enPassant = passed[0] - 'a' + 8 * (passed[1] - '1');
    }

    // WHITE or BLACK: the side to move.
    int turn() const { return mover; }

    int pieceAt(int square) const { return squares[square]; }

    bool inCheck() const { return isAttacked(kings[mover + 1], -mover); }

    bool isCapture(Move move) const {
        return squares[move.to] != NONE || isEnPassant(move, squares[move.from]);
    }

    // The plies since a capture or a pawn move. At 100, the game is drawn.
    int quietPlies() const { return quiet; }

    // How often this position has been on the board before. At 2, the game is drawn.
    int repetitions() const {
        int count = 0, plies = int(history.size());
        for (int back = 2; back <= std::min(quiet, plies); back += 2) {
            count += history[plies - back].key == key();
        }
        return count;
    }

    // A Zobrist hash: equal for equal positions, and nearly always different for others.
    uint64_t key() const {
        uint64_t key = piecesKey ^ KEYS[13 * 64 + rights];
        if (enPassant >= 0) key ^= KEYS[13 * 64 + 16 + enPassant % 8];
        return mover == WHITE ? key : key ^ KEYS.back();
    }

    // Empty in checkmate and in stalemate.
    std::vector<Move> legalMoves() {
        std::vector<Move> moves;
        moves.reserve(64);
        for (int from = 0; from < 64; from++) {
            int kind = squares[from] * mover;
            if (kind == PAWN) addPawnMoves(moves, from);
            else if (kind > PAWN) addPieceMoves(moves, from, kind);
        }
        addCastling(moves);
        auto illegal = [this](Move move) { return leavesKingAttacked(move); };
        moves.erase(std::remove_if(moves.begin(), moves.end(), illegal), moves.end());
        return moves;
    }

    // Plays a legal move.
    void make(Move move) {
        int from = move.from, to = move.to, piece = squares[from], taken = squares[to];
        history.push_back({move, piece, taken, rights, enPassant, quiet, key()});
        if (isEnPassant(move, piece)) {
            put(to - 8 * mover, NONE);
        } else if (isCastling(move, piece)) {
            put(to > from ? to + 1 : to - 2, NONE);
            put((from + to) / 2, ROOK * mover);
        }
        put(from, NONE);
        put(to, move.promotion ? move.promotion * mover : piece);
        for (int i = 0; i < 4; i++) {
            if (from == ROOK_HOMES[i] || to == ROOK_HOMES[i] || from == (i < 2 ? 4 : 60)) {
                rights &= ~(1 << i);
            }
        }
        bool doubleStep = piece == PAWN * mover && std::abs(to - from) == 16;
        enPassant = doubleStep && pawnAttacks((from + to) / 2, -mover) ? (from + to) / 2 : -1;
        quiet = piece == PAWN * mover || taken != NONE ? 0 : quiet + 1;
        moveNumber += mover == BLACK;
        mover = -mover;
    }

    // Takes back the last move that was made.
    void undo() {
        Before before = history.back();
        history.pop_back();
        int from = before.move.from, to = before.move.to;
        mover = -mover;
        moveNumber -= mover == BLACK;
        rights = before.rights;
        enPassant = before.enPassant;
        quiet = before.quiet;
        put(to, before.taken);
        put(from, before.piece);
        if (isEnPassant(before.move, before.piece)) {
            put(to - 8 * mover, PAWN * -mover);
        } else if (isCastling(before.move, before.piece)) {
            put((from + to) / 2, NONE);
            put(to > from ? to + 1 : to - 2, ROOK * mover);
        }
    }

    // Whether a piece of that colour attacks the square.
    bool isAttacked(int square, int by) const {
        for (int i = 0; i < 8; i++) {
            int there = step(square, DIRECTIONS[i]);
            if (holds(there, KING * by) || holds(step(square, JUMPS[i]), KNIGHT * by)) return true;
            while (holds(there, NONE)) there = step(there, DIRECTIONS[i]);
            if (holds(there, QUEEN * by) || holds(there, (i < 4 ? ROOK : BISHOP) * by)) return true;
        }
        return pawnAttacks(square, by);
    }

    std::string fen() const {
        std::string text, castling;
        for (int i = 0; i < 64; i++) {
            int piece = squares[i ^ 56];
            if (i > 0 && i % 8 == 0) text += '/';
            if (piece != NONE) text += LETTERS[piece + KING];
            else if (i % 8 > 0 && squares[(i - 1) ^ 56] == NONE) text.back()++;
            else text += '1';
        }
        for (int i = 0; i < 4; i++) {
            if (rights >> i & 1) castling += RIGHTS[i];
        }
        return text + (mover == WHITE ? " w " : " b ") + (rights ? castling : "-") + " " +
               (enPassant < 0 ? "-" : nameOf(enPassant)) + " " + std::to_string(quiet) + " " +
               std::to_string(moveNumber);
    }

private:
    struct Step { int files, ranks; };
    struct Before { Move move; int piece, taken, rights, enPassant, quiet; uint64_t key; };

    static constexpr const char *LETTERS = "kqrbnp.PNBRQK", *RIGHTS = "KQkq";
    static constexpr int ROOK_HOMES[] = {7, 0, 63, 56};  // for each of those rights
    // A rook takes the first four directions, and a bishop the others.
    static constexpr Step DIRECTIONS[] = {
        {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    static constexpr Step JUMPS[] = {
        {1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
    // A random number for each piece on each square, each set of rights and each en passant file.
    static inline const auto KEYS = [] {
        std::array<uint64_t, 13 * 64 + 16 + 8 + 1> keys;
        std::generate(keys.begin(), keys.end(), std::mt19937_64{1});
        return keys;
    }();

    int squares[64] = {}, kings[3] = {};  // the kings by colour + 1
    int mover = WHITE, rights = 0, enPassant = -1, quiet = 0, moveNumber = 1;
    uint64_t piecesKey = 0;
    std::vector<Before> history;

    void addPawnMoves(std::vector<Move>& moves, int from) const {
        auto add = [&](int to) {
            if (to >= 8 && to < 56) moves.push_back({from, to});
            else for (int kind = QUEEN; kind >= KNIGHT; kind--) moves.push_back({from, to, kind});
        };
        int ahead = from + 8 * mover;
        if (squares[ahead] == NONE) {
            add(ahead);
            bool atHome = from / 8 == (mover == WHITE ? 1 : 6);
            if (atHome && squares[ahead + 8 * mover] == NONE) add(ahead + 8 * mover);
        }
        for (int to : {step(ahead, {1, 0}), step(ahead, {-1, 0})}) {
            if (to >= 0 && (squares[to] * mover < 0 || to == enPassant)) add(to);
        }
    }

    void addPieceMoves(std::vector<Move>& moves, int from, int kind) const {
        for (int i = kind == BISHOP ? 4 : 0; i < (kind == ROOK ? 4 : 8); i++) {
            Step direction = kind == KNIGHT ? JUMPS[i] : DIRECTIONS[i];
            for (int to = step(from, direction); to >= 0; to = step(to, direction)) {
                if (squares[to] * mover <= 0) moves.push_back({from, to});
                if (squares[to] != NONE || kind == KNIGHT || kind == KING) break;
            }
        }
    }

    void addCastling(std::vector<Move>& moves) const {
        int king = kings[mover + 1], first = mover == WHITE ? 0 : 2;
        for (int i = first; i < first + 2; i++) {
            int towards = i == first ? 1 : -1;
            bool possible = rights >> i & 1;
            for (int at = king + towards; possible && at != ROOK_HOMES[i]; at += towards) {
                possible = squares[at] == NONE;
            }
            if (possible && !inCheck() && !isAttacked(king + towards, -mover)) {
                moves.push_back({king, king + 2 * towards});
            }
        }
    }

    bool leavesKingAttacked(Move move) {
        make(move);
        bool attacked = isAttacked(kings[-mover + 1], mover);
        undo();
        return attacked;
    }

    bool pawnAttacks(int square, int by) const {
        return holds(step(square, {1, -by}), PAWN * by) || holds(step(square, {-1, -by}), PAWN * by);
    }

    bool isEnPassant(Move move, int piece) const {
        return std::abs(piece) == PAWN && move.to == enPassant;
    }

    static bool isCastling(Move move, int piece) {
        return std::abs(piece) == KING && std::abs(move.to - move.from) == 2;
    }

    // The square that a step leads to, or -1 off the board.
    static int step(int square, Step direction) {
        int file = square % 8 + direction.files, rank = square / 8 + direction.ranks;
        return file < 0 || file > 7 || rank < 0 || rank > 7 ? -1 : 8 * rank + file;
    }

    bool holds(int square, int piece) const { return square >= 0 && squares[square] == piece; }

    void put(int square, int piece) {
        if (squares[square] != NONE) piecesKey ^= KEYS[64 * (squares[square] + KING) + square];
        if (piece != NONE) piecesKey ^= KEYS[64 * (piece + KING) + square];
        squares[square] = piece;
        if (std::abs(piece) == KING) kings[piece / KING + 1] = square;
    }
};
