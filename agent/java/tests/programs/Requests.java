import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import jfrkit.Profiler;

/** Does each kind of work in methods that are named after the labels that they run under. */
public class Requests {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final List<byte[]> KEPT = new ArrayList<>();

    static void work() throws InterruptedException {
        Native.spin(1_000_000);
        Native.churn(1 << 20);
        Thread.yield();
        synchronized (MONITOR) {
            KEPT.add(new byte[100_000]);
            Thread.sleep(1);
        }
        LOCK.lock();
        Thread.sleep(1);
        LOCK.unlock();
    }

    static void none() throws InterruptedException {
        work();
    }

    static void cart() throws InterruptedException {
        work();
    }

    static void cartOfTenant() throws InterruptedException {
        work();
    }

    static void payOfTenant() throws InterruptedException {
        work();
    }

    static void serve() {
        try {
            for (int request = 0; request < 12; request++) {
                try (Profiler.Scope endpoint = Profiler.label("endpoint", "/cart")) {
                    try (Profiler.Scope tenant = Profiler.label("tenant", "Zo\u00eb \ud83d\ude00")) {
                        try (Profiler.Scope inner = Profiler.label("endpoint", "/pay")) {
                            payOfTenant();
                        }
                        cartOfTenant();
                    }
                    cart();
                }
                none();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Profiler.start(args[0]));
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Thread thread = args[1].equals("virtual") ? Stress.virtualThread(Requests::serve) : new Thread(Requests::serve);
            thread.setName("worker-" + i);
            thread.start();
            threads.add(thread);
        }
        for (Thread thread : threads) thread.join();
        System.gc();
        System.out.println(Profiler.dump());
        System.out.println(Profiler.stop());
    }
}
