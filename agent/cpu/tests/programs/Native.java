import java.lang.management.ManagementFactory;

/** The functions of workload.c, whose path is in the property "workload". */
public class Native {
    static {
        System.load(System.getProperty("workload"));
    }

    static native void spin(int rounds);

    /** All of this time has been sampled when it returns. */
    static native void spinFor(int cpuMillis);

    /** Moves at each of the kernel's ticks that finds this thread running. */
    static native long tickClock();

    /** Mallocs and keeps this many bytes. */
    static native void leak(long bytes);

    /** Mallocs and frees this many bytes. */
    static native void churn(long bytes);

    static native long mallocBytesInUse();
    static native long mallocBytesFree();

    static native void callBack(Runnable task);

    /** Loads a library, calls into it and unloads it. */
    static native void visitLibrary();

    /** Runs a command of the agent, and gives its error, or null. */
    static native String agent(String command);

    static native void exit();

    static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    /** As spinFor, and as burn_for in burn.h, with other work. */
    static void runFor(long cpuMillis, Runnable task) {
        for (long end = cpuNanos() + cpuMillis * 1_000_000, left; (left = end - cpuNanos()) > 0; ) {
            for (long until = System.nanoTime() + left; System.nanoTime() < until; ) task.run();
        }
        for (long lastTick = tickClock(); tickClock() == lastTick; ) task.run();
    }

    static void inThread(String name, Runnable task) throws InterruptedException {
        Thread thread = new Thread(task, name);
        thread.start();
        thread.join();
    }
}
