import java.lang.reflect.Proxy;
import java.nio.file.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Installs a Java handler for SIGURG while it is sampled, and counts calls that nobody sent. */
public class TakeSignal {
    /** Until the agent has moved this thread's timer from SIGURG, which is 23. */
    static void awaitTimer() throws Exception {
        Path tid = Paths.get("/proc/thread-self").toRealPath().getFileName();
        Pattern moved = Pattern.compile("signal: (?!23/).*\nnotify: signal/tid." + tid + "\n");
        while (!moved.matcher(new String(Files.readAllBytes(Paths.get("/proc/self/timers")))).find()) {
            Native.spinFor(10);
        }
    }

    static void afterwards() {
        Native.spinFor(150);
    }

    public static void main(String[] arguments) throws Exception {
        Native.spinFor(50);
        // By reflection, since --release hides these classes.
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        AtomicInteger calls = new AtomicInteger();
        Object counter = Proxy.newProxyInstance(TakeSignal.class.getClassLoader(),
                new Class<?>[] {handler}, (proxy, method, values) -> calls.incrementAndGet());
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance("URG"), counter);
        awaitTimer();
        afterwards();
        System.out.println("calls=" + calls);
    }
}
