import java.util.concurrent.locks.*;
import jfrkit.Profiler;

/**
 * MeasuredStress, beside a thread that takes a new trace id for each piece of work, and one whose waits for a
 * lock are numbered: by a label, and by a timeout that grows a nanosecond each time. Waits this long
 * are never thinned, so a recording must have each number once.
 */
public class LabelledStress {
    static void startDaemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void waitInTurn(Object blocker) {
        for (long number = 0; ; number++) {
            try (Profiler.Scope scope = Profiler.label("wait", Long.toString(number))) {
                LockSupport.parkNanos(blocker, 6_000_000 + number);
            }
        }
    }

    static void serve() {
        for (long request = 0; ; request++) {
            try (Profiler.Scope endpoint = Profiler.label("endpoint", "/orders");
                 Profiler.Scope trace = Profiler.label("trace_id", Long.toHexString(request))) {
                Stress.contend();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread waiter = new Thread(lock::lock);
        waiter.setDaemon(true);
        waiter.start();
        while (LockSupport.getBlocker(waiter) == null) Thread.yield();
        Object blocker = LockSupport.getBlocker(waiter);
        startDaemon("numbered", () -> waitInTurn(blocker));
        startDaemon("requests", LabelledStress::serve);
        MeasuredStress.main(args);
    }
}
