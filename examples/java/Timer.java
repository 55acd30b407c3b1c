/** The time that one move may take: a thirtieth of the clock, plus the increment. In seconds. */
public class Timer {
    public final double myTime, theirTime, increment;
    /** Change it, to spend the clock in your own way. */
    public double allowed;
    volatile boolean stopped;
    private final long started = System.nanoTime();

    public Timer(double myTime, double theirTime, double increment) {
        this.myTime = myTime;
        this.theirTime = theirTime;
        this.increment = increment;
        // The increment comes only after the move, so never use more than half of what is left.
        allowed = Math.min(myTime / 30 + increment, myTime / 2);
    }

    public double elapsed() {
        return (System.nanoTime() - started) / 1e9;
    }

    /** Ask this often, deep in your search as well as at the top. */
    public boolean timeUp() {
        return stopped || elapsed() >= allowed;
    }
}
