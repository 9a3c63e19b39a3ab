import java.io.*;
import java.lang.ref.WeakReference;
import java.util.Random;

/**
 * Serves ServerLoad's requests below 40 more frames, as in a framework, and answers each line of its
 * input with a number:
 *
 *   serve MILLIS     how many requests it served in that time
 *   watch MILLIS     for how many nanoseconds it was interrupted, while it served one request over and over
 */
public class PacedLoad {
    static final int DEPTH = 40;
    static final Random RANDOM = new Random(1);

    static long serve(int depth, long deadline) {
        if (depth > 0) return serve(depth - 1, deadline);
        long served = 0;
        for (; System.nanoTime() < deadline; served++) {
            ServerLoad.count(ServerLoad.render(ServerLoad.parse(ServerLoad.request(RANDOM))));
        }
        return served;
    }

    /** Longer than this, the thread was off its processor. */
    static final long LONGEST_INTERRUPTION_NS = 200_000;
    static double usualNs = 1000;
    static WeakReference<Object> canary = new WeakReference<>(new Object());

    static boolean hasCollected() {
        if (canary.get() != null) return false;
        canary = new WeakReference<>(new Object());
        return true;
    }

    /** The request is far shorter than a signal, so one that is interrupted stands out. */
    static long watch(int depth, long deadline) {
        if (depth > 0) return watch(depth - 1, deadline);
        double interrupted = 0;
        for (long before = System.nanoTime(), now; before < deadline; before = now) {
            ServerLoad.count(ServerLoad.render(ServerLoad.parse("key=value")));
            now = System.nanoTime();
            long took = now - before;
            if (took > 4 * usualNs && !hasCollected() && took < LONGEST_INTERRUPTION_NS) interrupted += took - usualNs;
            usualNs += (Math.min(took, 2 * usualNs) - usualNs) / 64;
        }
        return (long) interrupted;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            boolean serves = line.startsWith("serve");
            long total = 0, end = System.nanoTime() + Long.parseLong(line.split(" ")[1]) * 1_000_000;
            for (long now; (now = System.nanoTime()) < end; ) {
                total += serves ? serve(DEPTH, now + 100_000) : watch(DEPTH, now + 1_000_000);
            }
            System.out.println(total);
        }
    }
}
