import java.nio.ByteBuffer;
import java.util.*;

/** Leaks in the way that each line of input names, and answers "done". */
public class Fill {
    static final List<Object> KEPT = new LinkedList<>(), BUFFERS = new ArrayList<>();
    static final Map<Integer, Object> MAP = new HashMap<>();
    static final List<Object> LIST = new LinkedList<>();
    static volatile Object sink;

    static void keep(long bytes, int garbagePerKept) {
        for (long done = 0; done < bytes; done += 4096 + 24) {
            KEPT.add(new byte[4080]);
            for (int i = 0; i < garbagePerKept; i++) sink = new byte[4080];
        }
    }

    /** Each has 1 MiB in a local variable, and as much below another. By reflection, to compile for JDK 8. */
    static void parkVirtualThreads(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            Runnable work = () -> {
                Object[] local = {new byte[1 << 20]};
                byte[] direct = new byte[1 << 20];
                java.util.concurrent.locks.LockSupport.park();
                sink = local;
                sink = direct;
            };
            Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
            while (thread.getState() != Thread.State.WAITING) Thread.yield();
            LIST.add(thread);
        }
    }

    static void obey(String what, int count) throws Exception {
        if (what.equals("keep")) keep((long) count << 20, 0);
        if (what.equals("exhaust")) keep(Long.MAX_VALUE, count);
        if (what.equals("virtual")) parkVirtualThreads(count);
        if (what.equals("gc")) System.gc();
        for (int i = 0; i < count; i++) {
            if (what.equals("churn")) sink = new byte[4080];
            if (what.equals("map")) MAP.put(i, new Object[] {new char[8]});
            if (what.equals("list")) LIST.add(new Object[] {new char[8]});
            if (what.equals("direct")) {
                ByteBuffer buffer = ByteBuffer.allocateDirect(64 << 10);
                BUFFERS.add(i % 2 == 0 ? buffer : buffer.slice());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(KEPT::clear));
        Scanner input = new Scanner(System.in);
        while (input.hasNext()) {
            String what = input.next(), argument = input.next();
            if (what.equals("agent")) Agent.run(argument);
            else obey(what, Integer.parseInt(argument));
            System.out.println("done");
        }
    }
}
