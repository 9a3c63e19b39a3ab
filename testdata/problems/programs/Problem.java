import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a program that has one problem, or its cure. Each is a static method of a class beside this
 * one, and asks {@link #cured} which to be.
 *
 * Usage: Problem CLASS.METHOD SECONDS [cured]. Needs JDK 8 or later.
 */
public class Problem {
    static boolean cured;
    static volatile Object sink;
    static volatile long number;
    private static long deadline;

    interface Task {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        String[] name = args[0].split("\\.");
        Method program = Class.forName(name[0]).getDeclaredMethod(name[1]);
        cured = args.length > 2 && args[2].equals("cured");
        deadline = System.nanoTime() + (long) (Double.parseDouble(args[1]) * 1e9);
        program.invoke(null);
        System.exit(0);
    }

    static boolean running() {
        return System.nanoTime() < deadline;
    }

    static void repeat(Task task) throws Exception {
        while (running()) {
            task.run();
        }
    }

    static void idle() throws Exception {
        repeat(() -> Thread.sleep(200));
    }

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void repeatOnThreads(int count, Task task) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start("worker-" + i, () -> repeat(task)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
