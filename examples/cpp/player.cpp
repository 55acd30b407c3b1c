// Your engine. This is the one file to edit, and board.hpp says what a board can do.
//
//   chess-ics play FOLDER               play against it
//   chess-ics arena FOLDER BabyBach     measure it
//
// Print as you like, with std::cout or std::cerr. kibitz("Hello") talks to the spectators.

#include <algorithm>
#include <random>

#include "player.hpp"

constexpr int VALUES[] = {0, 100, 300, 300, 500, 900, 0};  // none, pawn, knight, ... king
constexpr int CHECKMATE = 100'000;

// How good the position is for the side to move, in hundredths of a pawn.
int evaluate(Board& board) {
    if (board.legalMoves().empty()) return board.inCheck() ? -CHECKMATE : 0;
    int forWhite = 0;
    for (int square = 0; square < 64; square++) {
        int piece = board.pieceAt(square);
        forWhite += piece > 0 ? VALUES[piece] : -VALUES[-piece];
    }
    return forWhite * board.turn();
}

// Looks one ply ahead, so it takes whatever it can and never asks what happens next.
Move chooseMove(Board& board, Timer& timer) {
    static std::mt19937 random{std::random_device{}()};
    std::vector<Move> moves = board.legalMoves();
    std::shuffle(moves.begin(), moves.end(), random);  // so that equal moves take turns
    Move best = moves[0];
    int bestScore = -CHECKMATE;
    for (Move move : moves) {
        if (timer.timeUp()) break;
        board.make(move);
        int score = -evaluate(board);  // now the opponent is to move, and their loss is our gain
        board.undo();
        if (score > bestScore) {
            best = move;
            bestScore = score;
        }
    }
    reportSearch(bestScore, 1, moves.size());  // a review sets this beside Bach's score
    return best;
}
