import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Problems of CPU time, exceptions, threads, the JIT and the recording itself. See Problem. */
public class Work extends Problem {
    static long checksum(int rounds) {
        long sum = number;
        for (int i = 0; i < rounds; i++) {
            sum = sum * 31 + (sum >>> 7) + i;
        }
        return sum;
    }

    static void compute() throws Exception {
        number = checksum(cured ? 1000 : 200_000);
        if (cured) {
            Thread.sleep(10);
        }
    }

    static void oneThread() throws Exception {
        repeat(Work::compute);
    }

    static void everyProcessor() throws Exception {
        repeatOnThreads(4 * Runtime.getRuntime().availableProcessors(), Work::compute);
    }

    static int parse(String text) {
        if (cured && !Character.isDigit(text.charAt(0))) {
            return 0;
        }
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    static void exceptions() throws Exception {
        repeat(() -> {
            for (int i = 0; i < 100; i++) {
                number = parse("n/a");
            }
            Thread.sleep(2);
        });
    }

    static void descend(int depth, Task task) throws Exception {
        if (depth == 0) {
            task.run();
        } else {
            descend(depth - 1, task);
        }
    }

    static void threadDumps() throws Exception {
        for (int i = 0; i < 60; i++) {
            start("sleeper-" + i, () -> descend(900, () -> Thread.sleep(60_000)));
        }
        repeat(() -> {
            number = cured ? Thread.activeCount() : Thread.getAllStackTraces().size();
            Thread.sleep(20);
        });
    }

    /** With the Serial collector, C2 puts no safepoint poll in a loop that counts an int. */
    static void countedLoop() throws Exception {
        for (int i = 0; i < 20_000; i++) {
            number = checksum(100);
        }
        start("watchdog", () -> repeat(() -> {
            sink = Thread.getAllStackTraces();
            Thread.sleep(300);
        }));
        repeat(() -> {
            number = checksum(cured ? 100_000 : 600_000_000);
            Thread.sleep(5);
        });
    }

    static void threadLeak() throws Exception {
        repeat(() -> {
            ExecutorService pool = Executors.newFixedThreadPool(1);
            pool.submit(() -> number++).get();
            if (cured) {
                pool.shutdown();
            }
            Thread.sleep(cured ? 100 : 5);
        });
    }

    static void threadPerTask() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        repeat(() -> {
            if (cured) {
                pool.execute(() -> number++);
            } else {
                start("task", () -> number++);
            }
            Thread.sleep(3);
        });
    }

    static void format() throws Exception {
        repeat(() -> {
            sink = String.format("%s %tc %.2f", "a1".replaceAll("\\d+", "b"), number++, 0.5);
            Thread.sleep(1);
        });
    }

    static int length(String text) {
        if (cured && text == null) {
            return 0;
        }
        try {
            return text.length();
        } catch (NullPointerException e) {
            return 0;
        }
    }

    /** With -XX:-OmitStackTraceInFastThrow, compiled code deoptimizes to throw, every time. */
    static void deoptimization() throws Exception {
        repeat(() -> {
            for (int i = 0; i < 2000; i++) {
                number = length(i == 0 ? null : "text");
            }
            Thread.sleep(2);
        });
    }

    static void deepStacks() throws Exception {
        descend(100, () -> repeat(() -> number = checksum(200_000)));
    }
}
