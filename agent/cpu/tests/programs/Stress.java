import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.*;
import java.util.function.IntUnaryOperator;

/**
 * Everything that is hard on a stack walker, at once.
 *
 *   Stress run SECONDS             prints how often each kind of work was done
 *   Stress serve 0                 prints a line, and ends with its standard input
 *   Stress cycle COUNT OPTIONS     starts and stops a recording meanwhile
 *   Stress exit MILLIS HOW         ends by return, exit, halt or native
 *
 * -DkeepClasses=true leaves out the unloading of classes, under which HotSpot itself grows.
 */
public class Stress {
    static volatile Object sink;
    static final Map<String, AtomicLong> ROUNDS = new TreeMap<>();
    static final ReentrantLock LOCK = new ReentrantLock();

    interface Work { void run() throws Exception; }

    public static class Shape {
        public int area(int x) { return x + 1; }
    }

    public static class LateShape extends Shape {
        @Override public int area(int x) { return x * 3; }
    }

    /** Compiled on the belief that Shape has no subclass, which a negative number then ends. */
    public static class Plugin implements IntUnaryOperator {
        Shape shape = new Shape();

        int descend(int depth, int x) {
            if (depth > 0) return descend(depth - 1, x) + shape.area(x);
            if (x < 0) shape = makeLate();
            return new int[1 + (x & 15)].length;
        }

        Shape makeLate() {
            try {
                return (Shape) Class.forName("Stress$LateShape").getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        @Override public int applyAsInt(int x) { return descend(6, x); }
    }

    /** Defines the three classes above afresh. */
    static class Loader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.matches("Stress.(Plugin|Shape|LateShape)")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try (InputStream in = getParent().getResourceAsStream(name + ".class")) {
                byte[] bytes = new byte[in.available()];
                new DataInputStream(in).readFully(bytes);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static void loadDeoptimizeAndDrop() throws Exception {
        IntUnaryOperator plugin = (IntUnaryOperator)
                new Loader().loadClass("Stress$Plugin").getConstructor().newInstance();
        for (int i = 0, calls = ThreadLocalRandom.current().nextInt(60_000); i < calls; i++) plugin.applyAsInt(i);
        plugin.applyAsInt(-1);
        if (ThreadLocalRandom.current().nextInt(20) == 0) System.gc();
    }

    static void contend() {
        synchronized (ROUNDS) {
            Native.spin(5_000);
            LockSupport.parkNanos(50_000);
        }
        LOCK.lock();
        try {
            sink = new byte[4096];
            LockSupport.parkNanos(100_000);
        } finally {
            LOCK.unlock();
        }
    }

    static void runAll(ThreadFactory factory, int count, Runnable task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) threads.add(factory.newThread(task));
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    /** Null before JDK 21. */
    static Thread virtualThread(Runnable task) {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (Thread) Class.forName("java.lang.Thread$Builder")
                    .getMethod("unstarted", Runnable.class).invoke(builder, task);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    static void yieldDeepDown(int depth) {
        if (depth > 0) yieldDeepDown(depth - 1);
        if (depth % 8 == 0) contend();
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static void fault() {
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            sink = null;
        }
        for (int i = 0; i < 20_000; i++) {
            try {
                (i % 5000 == 0 ? null : ROUNDS).size();
            } catch (NullPointerException expected) {
                sink = expected;
            }
        }
    }

    static void goNative() {
        for (int i = 0; i < 50; i++) Native.callBack(() -> Native.callBack(() -> Native.churn(30_000)));
        Native.visitLibrary();
    }

    static void repeat(String name, Work work) {
        AtomicLong rounds = new AtomicLong();
        ROUNDS.put(name, rounds);
        Thread thread = new Thread(null, () -> {
            try {
                for (; ; rounds.incrementAndGet()) work.run();
            } catch (Throwable e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(2);
            }
        }, name, 256 << 10);
        thread.setDaemon(true);
        thread.start();
    }

    static void command(String command) {
        String error = Native.agent(command);
        if (error != null) throw new IllegalStateException(error);
    }

    public static void main(String[] args) throws Exception {
        Native.spin(1);
        if (!Boolean.getBoolean("keepClasses")) repeat("unloading", Stress::loadDeoptimizeAndDrop);
        repeat("threads", () -> runAll(Thread::new, 4, Stress::contend));
        repeat("faults", Stress::fault);
        repeat("native", Stress::goNative);
        if (virtualThread(() -> {}) != null) {
            repeat("virtual", () -> runAll(Stress::virtualThread, 20, () -> yieldDeepDown(40)));
        }
        long amount = Long.parseLong(args[1]);
        if (args[0].equals("cycle")) {
            for (int i = 0; i < amount; i++) {
                command("start," + args[2]);
                Thread.sleep(i % 7 * 5);
                if (i % 5 == 0) command("dump");
                command("stop");
            }
        } else if (args[0].equals("exit")) {
            Thread.sleep(amount);
            if (args[2].equals("exit")) System.exit(0);
            if (args[2].equals("halt")) Runtime.getRuntime().halt(0);
            if (args[2].equals("native")) Native.exit();
        } else if (args[0].equals("serve")) {
            System.out.println("ready");
            System.in.read();
            return;
        } else {
            Thread.sleep(amount * 1000);
            while (ROUNDS.values().stream().anyMatch(rounds -> rounds.get() == 0)) Thread.sleep(10);
        }
        System.out.println(ROUNDS);
    }
}
