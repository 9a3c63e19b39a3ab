import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Scanner;
import java.util.concurrent.Callable;
import jfrkit.Profiler;

/** Uses labels in odd ways. mark(N) takes a sample that is told by its size, N MiB. */
public class Scopes {
    static void mark(int number) {
        Native.churn((long) number << 20);
    }

    static String repeat(String text, int count) {
        return String.join("", Collections.nCopies(count, text));
    }

    static void run(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    static void misuse() throws Exception {
        Profiler.Scope outer = Profiler.label("a", "1"), inner = Profiler.label("b", "");
        run(new Thread(outer::close));
        mark(1);
        outer.close();
        mark(2);
        inner.close();
        outer.close();
        mark(3);
        try (Profiler.Scope a = Profiler.label(null, "x"); Profiler.Scope b = Profiler.label("x", null)) {
            mark(4);
        }
        try (Profiler.Scope cut = Profiler.label(repeat("k", 100), repeat("\ud83d\ude00", 200))) {
            mark(5);
        }
        try (Profiler.Scope first = Profiler.label("a", "first")) {
            for (int i = 0; i < 100_000; i++) Profiler.label("a", "never closed");
            mark(6);
        }
        run(new Thread(() -> Profiler.label("left", "open")));
        run(new Thread(() -> {
            try (Profiler.Scope next = Profiler.label("a", "next")) {
                mark(7);
            }
        }));
        try {
            Profiler.start("evnt=cpu");
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }

    static Callable<AutoCloseable> labelOfOtherLoader(String key) throws Exception {
        URL jar = new File(System.getProperty("jar")).toURI().toURL();
        Class<?> copy = new URLClassLoader(new URL[] {jar}, null).loadClass("jfrkit.Profiler");
        return () -> (AutoCloseable) copy.getMethod("label", String.class, String.class).invoke(null, key, "other");
    }

    /** Has looked for the agent in two loaders before a line comes, and then loads a third copy. */
    static void loaders() throws Exception {
        Callable<AutoCloseable> early = labelOfOtherLoader("early");
        early.call().close();
        System.out.println(Profiler.isAvailable());
        new Scanner(System.in).nextLine();
        try (Profiler.Scope own = Profiler.label("own", "1"); AutoCloseable second = early.call()) {
            try (AutoCloseable third = labelOfOtherLoader("own").call()) {
                mark(1);
            }
            mark(2);
        }
        mark(3);
        System.out.println(Profiler.stop());
    }

    static long allocated() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                .getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    static void many() throws Exception {
        Profiler.label("warm", "up").close();
        allocated();
        long before = allocated();
        for (int i = 0; i < 200_000; i++) Profiler.label("endpoint", i % 2 == 0 ? "/a" : "/b").close();
        System.out.println(allocated() - before);
        for (int i = 0; i < 1_000_000; i++) Profiler.label("trace_id", Integer.toHexString(i)).close();
        // More than there are blocks.
        for (int i = 0; i < 70_000; i++) {
            Thread thread = Stress.virtualThread(() -> Profiler.label("a", "b").close());
            thread.start();
            if (i % 1000 == 999) thread.join();
        }
    }

    public static void main(String[] args) throws Exception {
        Scopes.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
