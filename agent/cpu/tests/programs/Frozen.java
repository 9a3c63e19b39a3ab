import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Virtual threads that are named after the calls that they make: "abc" calls a, which calls b, which
 * calls c. They yield, wait for a monitor, work and make garbage on the way down and back up. So
 * every sample can be checked against its own thread's name.
 */
public class Frozen {
    static final Object MONITOR = new Object();
    static volatile long sink;
    static volatile Object garbage;

    static void work(int choice) {
        if (choice % 4 == 0) Thread.yield();
        if (choice % 16 == 1) {
            synchronized (MONITOR) {
                Thread.yield();
            }
        }
        if (choice % 8 == 2) Native.spin(5000);
        long x = choice;
        for (int i = 0; i < 500; i++) x = x * 31 + (x >>> 7);
        sink = x;
        garbage = new byte[1000];
    }

    static long next(String path, int at, Random random) {
        work(random.nextInt(64));
        if (at < path.length()) {
            char call = path.charAt(at);
            if (call == 'a') a(path, at, random);
            if (call == 'b') b(1, 2, 3, 4, 5, 6, 7, path, at, random);
            if (call == 'c') c(path, at, random);
        }
        work(random.nextInt(64));
        return sink;
    }

    static void a(String path, int at, Random random) {
        sink += next(path, at + 1, random);
    }

    /** Some of its arguments are passed on the stack. */
    static void b(long p, long q, long r, long s, long t, long u, long v, String path, int at, Random random) {
        sink += next(path, at + 1, random) + p + q + r + s + t + u + v;
    }

    static void c(String path, int at, Random random) {
        try {
            if (next(path, at + 1, random) % 64 == 0) throw new IllegalStateException();
        } catch (IllegalStateException e) {
            sink++;
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            List<Thread> threads = new ArrayList<>();
            for (int count = 0; count < 50; count++) {
                StringBuilder calls = new StringBuilder();
                for (int i = 5 + random.nextInt(150); i > 0; i--) calls.append("abc".charAt(random.nextInt(3)));
                String path = calls.toString();
                Thread thread = Stress.virtualThread(() -> next(path, 0, new Random(path.hashCode())));
                thread.setName((count % 2 == 0 ? "\u00e9 " : "\u4e16 ") + path);
                thread.start();
                threads.add(thread);
            }
            for (Thread thread : threads) thread.join();
        }
    }
}
