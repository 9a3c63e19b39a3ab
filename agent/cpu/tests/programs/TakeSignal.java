import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;

/** Installs a Java handler for SIGURG while it is sampled, and counts calls that nobody sent. */
public class TakeSignal {
    static volatile long sink;

    static void burn(long ms) {
        java.lang.management.ThreadMXBean threads =
                java.lang.management.ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + ms * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int round = 0; round < 1_000_000; round++) sink++;
        }
    }

    static void afterwards() {
        burn(400);
    }

    public static void main(String[] arguments) throws Exception {
        burn(50);
        // By reflection, since --release hides these classes.
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        AtomicInteger calls = new AtomicInteger();
        Object counter = Proxy.newProxyInstance(TakeSignal.class.getClassLoader(),
                new Class<?>[] {handler}, (proxy, method, values) -> calls.incrementAndGet());
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance("URG"), counter);
        afterwards();
        System.out.println("calls=" + calls);
    }
}
