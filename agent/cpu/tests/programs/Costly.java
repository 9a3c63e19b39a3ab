import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Does the work that args[0] names, args[1] times, so far down the stack that each sample is
 * costly. Prints the milliseconds of CPU time that it took.
 */
public class Costly {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static volatile long sink;
    static volatile Object kept;

    static Object field(Class<?> type, String name, Object holder) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(holder);
    }

    static void spin(int times) {
        for (int i = 0; i < times; i++) sink++;
    }

    static void allocate(int times) {
        for (int i = 0; i < times; i++) kept = new byte[48];
    }

    static void malloc(int times) throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Object unsafe = field(type, "theUnsafe", null);
        Method allocate = type.getMethod("allocateMemory", long.class);
        Method free = type.getMethod("freeMemory", long.class);
        for (int i = 0; i < times; i++) free.invoke(unsafe, allocate.invoke(unsafe, 64L));
    }

    /** Each park returns at once, and counts as a wait for the lock. */
    static void park(int times) throws Exception {
        Object blocker = field(ReentrantLock.class, "sync", new ReentrantLock());
        for (int i = 0; i < times; i++) {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park(blocker);
        }
    }

    static void down(int depth, String work, int times) throws Exception {
        if (depth > 0) down(depth - 1, work, times);
        else if (work.equals("spin")) spin(times);
        else if (work.equals("allocate")) allocate(times);
        else if (work.equals("malloc")) malloc(times);
        else park(times);
    }

    public static void main(String[] args) throws Exception {
        long began = THREADS.getCurrentThreadCpuTime();
        down(3000, args[0], Integer.parseInt(args[1]));
        System.out.println((THREADS.getCurrentThreadCpuTime() - began) / 1_000_000);
    }
}
