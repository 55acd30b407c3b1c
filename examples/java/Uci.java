import java.io.PrintStream;
import java.util.List;
import java.util.Scanner;

/** Speaks the Universal Chess Interface for Player. You need not read or change this. */
public class Uci {
    private static final PrintStream OUT = System.out;

    /** Says something to the opponent and to everyone who watches the game. */
    public static void kibitz(Object text) {
        OUT.println("info string kibitz " + text.toString().replaceAll("\\s+", " "));
    }

    /** Keeps this with the move: centipawns for your side, or 100,000 less the moves to mate. */
    public static void reportSearch(int score, int depth, long nodes) {
        OUT.println("info depth " + depth + " nodes " + nodes + " score cp " + score);
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.setOut(System.err); // so that nothing which Player prints is taken for a move
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        Player player = new Player();
        Board board = new Board(Board.START);
        Timer timer = new Timer(0, 0, 0);
        Thread search = new Thread(() -> {});
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); ) {
            List<String> words = List.of(in.nextLine().trim().split(" +"));
            switch (words.get(0)) {
                case "uci" -> OUT.println("id name Starter\nuciok");
                case "isready" -> OUT.println("readyok");
                case "ucinewgame" -> player = new Player();
                case "position" -> board = setUp(words);
                case "stop" -> timer.stopped = true;
                case "quit" -> System.exit(0);
                case "d" -> OUT.println("Fen: " + board.fen() + "\nKey: " + board.key());
                case "go" -> {
                    if (words.contains("perft")) {
                        OUT.println("Nodes searched: " + perft(board, (int) number(words, "perft", 1)));
                    } else {
                        search = think(player, board, timer = timerFor(words, board.turn()));
                    }
                }
                default -> {}
            }
        }
        timer.stopped = true;
        search.join();
    }

    private static Thread think(Player player, Board board, Timer timer) {
        Runnable search = () -> OUT.println("bestmove " + player.chooseMove(board, timer));
        Thread thread = new Thread(null, search, "search", 16 << 20);
        thread.start();
        return thread;
    }

    private static Board setUp(List<String> words) {
        int moves = words.contains("moves") ? words.indexOf("moves") : words.size();
        Board board = new Board(words.contains("fen") ? String.join(" ", words.subList(2, moves)) : Board.START);
        for (String text : words.subList(Math.min(moves + 1, words.size()), words.size())) {
            board.make(board.legalMoves().stream().filter(m -> m.toString().equals(text)).findAny().orElseThrow());
        }
        return board;
    }

    private static Timer timerFor(List<String> words, int turn) {
        String me = turn == Board.WHITE ? "w" : "b", them = turn == Board.WHITE ? "b" : "w";
        double noClock = 30 * number(words, "movetime", 1000); // of which a move gets a thirtieth
        return new Timer(number(words, me + "time", noClock) / 1000,
            number(words, them + "time", noClock) / 1000, number(words, me + "inc", 0) / 1000);
    }

    private static double number(List<String> words, String name, double otherwise) {
        return words.contains(name) ? Double.parseDouble(words.get(words.indexOf(name) + 1)) : otherwise;
    }

    /** Counts the games of so many plies, which shows whether the board's moves are right. */
    private static long perft(Board board, int depth) {
        if (depth <= 1) {
            return depth == 1 ? board.legalMoves().size() : 1;
        }
        long count = 0;
        for (Move move : board.legalMoves()) {
            board.make(move);
            count += perft(board, depth - 1);
            board.undo();
        }
        return count;
    }
}
