import java.util.*;

/** Keeps a share of what four methods allocate, 24 MiB each in arrays of 128 bytes. Usage: OPTIONS */
public class Keep {
    static final int COUNT = 192 * 1024;
    static final List<Object> KEPT = new ArrayList<>(2 * COUNT);

    static void keep(Object object, boolean kept) {
        if (kept) KEPT.add(object);
        else Agent.sink = object;
    }

    static void none(int i) { keep(new byte[112], false); }
    static void tenth(int i) { keep(new byte[112], i % 10 == 0); }
    static void half(int i) { keep(new byte[112], i % 2 == 0); }
    static void all(int i) { keep(new byte[112], true); }

    static void afterTheCollection() {
        for (int i = 0; i < 8192; i++) KEPT.add(new byte[112]);
    }

    public static void main(String[] args) throws Exception {
        Agent.run("start," + args[0]);
        Agent.inThread("keeper", () -> {
            for (int i = 0; i < COUNT; i++) { none(i); tenth(i); half(i); all(i); }
        });
        Agent.sink = null;
        System.gc();
        Agent.run("dump");
        // In a new thread, for a running one still counts down from the default interval.
        Agent.inThread("late", Keep::afterTheCollection);
        Agent.run("stop");
    }
}
