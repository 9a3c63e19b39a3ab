import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import jfrkit.Profiler;

/** Prints the CPU nanoseconds and the bytes allocated for opening and closing one label. */
public class LabelCost {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final String[] CONSTANT = {"/checkout"}, TRACE_IDS = new String[1024];
    static final int SCOPES = 2_000_000;
    static volatile int sink;

    static void open(String key, String[] values) {
        for (int i = 0; i < SCOPES; i++) {
            try (Profiler.Scope scope = Profiler.label(key, values[i & (values.length - 1)])) {
                if (sink != 0) throw new IllegalStateException();
            }
        }
    }

    static long sum(long[] values) {
        return java.util.Arrays.stream(values).sum();
    }

    /** Counts all Java threads, since a virtual thread's time and bytes are its carrier's. */
    static void measure(String name, ThreadFactory threads, Runnable task) throws Exception {
        try (var executor = Executors.newSingleThreadExecutor(threads)) {
            long nanos = Long.MAX_VALUE, bytes = Long.MAX_VALUE;
            for (int round = 0; round < 8; round++) {
                long[] ids = THREADS.getAllThreadIds();
                long time = sum(THREADS.getThreadCpuTime(ids)), allocated = sum(THREADS.getThreadAllocatedBytes(ids));
                executor.submit(task).get();
                if (round == 0) continue;
                nanos = Math.min(nanos, sum(THREADS.getThreadCpuTime(ids)) - time);
                bytes = Math.min(bytes, sum(THREADS.getThreadAllocatedBytes(ids)) - allocated);
            }
            System.out.printf("%s\t%.1f\t%.2f%n", name, (double) nanos / SCOPES, (double) bytes / SCOPES);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < TRACE_IDS.length; i++) TRACE_IDS[i] = String.format("%032x", i * 0x9e3779b97f4a7c15L);
        for (boolean virtual : new boolean[] {false, true}) {
            ThreadFactory threads = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).factory();
            String kind = virtual ? "virtual" : "platform";
            measure(kind + ", a constant", threads, () -> open("endpoint", CONSTANT));
            measure(kind + ", a trace id", threads, () -> open("trace_id", TRACE_IDS));
        }
    }
}
