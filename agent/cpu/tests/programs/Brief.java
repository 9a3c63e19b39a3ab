import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Uses a millisecond of CPU time in each of args[0] threads, and as much in the main one. Prints the
 * milliseconds that the kernel's ticks have charged to the former.
 */
public class Brief {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static volatile long sink, tickedMillis;

    static void burn() {
        long end = THREADS.getCurrentThreadCpuTime() + 1_000_000;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 3000; i++) sink++;
        }
    }

    static void brief() {
        long before = Native.tickClock();
        burn();
        tickedMillis += Native.tickClock() - before;
    }

    static void lasting() {
        burn();
    }

    public static void main(String[] args) throws Exception {
        Native.tickClock();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            Thread thread = new Thread(Brief::brief, "short-lived");
            thread.start();
            thread.join();
            lasting();
        }
        System.out.println(tickedMillis);
    }
}
