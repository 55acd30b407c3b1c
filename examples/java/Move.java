/** Castling is the king's move of two squares. A promotion names a kind of piece, or is NONE. */
public record Move(int from, int to, int promotion) {
    static String nameOf(int square) {
        return "" + (char) ('a' + square % 8) + (char) ('1' + square / 8);
    }

    /** Such as e2e4 or e7e8q. */
    @Override
    public String toString() {
        String suffix = promotion == Board.NONE ? "" : "" + " pnbrqk".charAt(promotion);
        return nameOf(from) + nameOf(to) + suffix;
    }
}
