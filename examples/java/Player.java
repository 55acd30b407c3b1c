import java.util.Collections;
import java.util.List;

/**
 * Your engine. This is the one file to edit, and Board.java says what a board can do.
 *
 * <pre>
 * chess-ics play FOLDER               play against it
 * chess-ics arena FOLDER BabyBach     measure it
 * </pre>
 *
 * Print as you like, with System.out or System.err. Uci.kibitz("Hello") talks to the spectators.
 */
public class Player {
    /** By kind of piece: none, pawn, knight, bishop, rook, queen, king. */
    static final int[] VALUES = {0, 100, 300, 300, 500, 900, 0};
    static final int CHECKMATE = 100_000;

    /** How good the position is for the side to move, in hundredths of a pawn. */
    int evaluate(Board board) {
        if (board.legalMoves().isEmpty()) {
            return board.inCheck() ? -CHECKMATE : 0;
        }
        int forWhite = 0;
        for (int square = 0; square < 64; square++) {
            int piece = board.pieceAt(square);
            forWhite += Integer.signum(piece) * VALUES[Math.abs(piece)];
        }
        return forWhite * board.turn();
    }

    /** Looks one ply ahead, so it takes whatever it can and never asks what happens next. */
    Move chooseMove(Board board, Timer timer) {
        List<Move> moves = board.legalMoves();
        Collections.shuffle(moves); // so that equal moves take turns
        Move best = moves.get(0);
        int bestScore = -CHECKMATE;
        for (Move move : moves) {
            if (timer.timeUp()) {
                break;
            }
            board.make(move);
            int score = -evaluate(board); // now the opponent is to move, and their loss is our gain
            board.undo();
            if (score > bestScore) {
                best = move;
                bestScore = score;
            }
        }
        Uci.reportSearch(bestScore, 1, moves.size()); // a review sets this beside Bach's score
        return best;
    }
}
