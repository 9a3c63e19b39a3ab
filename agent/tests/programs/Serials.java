import java.util.concurrent.locks.*;

/**
 * Waits for a lock again and again, each time a nanosecond longer, so that the timeouts in a
 * recording show every lost or doubled event. Waits this long are never thinned. It also collects
 * garbage, and leaks. It obeys as Obey does, and then ends by returning, or as its argument says.
 */
public class Serials {
    static final long FIRST_NS = 6_000_000;

    static void count() {
        Object blocker = blockerOfLock();
        for (long serial = 0; ; serial++) {
            LockSupport.parkNanos(blocker, FIRST_NS + serial);
            if (serial % 100 == 0) System.gc();
        }
    }

    static Object blockerOfLock() {
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread waiter = new Thread(lock::lock);
        waiter.setDaemon(true);
        waiter.start();
        while (LockSupport.getBlocker(waiter) == null) Thread.yield();
        return LockSupport.getBlocker(waiter);
    }

    public static void main(String[] args) throws Exception {
        Thread counter = new Thread(Serials::count, "serials");
        counter.setDaemon(true);
        counter.start();
        Obey.main(new String[0]);
        if (args.length > 0 && args[0].equals("exit")) System.exit(0);
        if (args.length > 0 && args[0].equals("halt")) Runtime.getRuntime().halt(0);
    }
}
