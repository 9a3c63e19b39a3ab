import java.util.*;

/**
 * Allocates known numbers of bytes. Usage:
 *
 *   HeapLoad sites BYTES         so many from each of several methods
 *   HeapLoad leak BYTES          keeps so many, amid seven times as much garbage
 *   HeapLoad map COUNT           keeps a HashMap of so many strings, prints a line, and waits for one
 *   HeapLoad list COUNT          the same with a LinkedList
 *   HeapLoad stalls PAUSE_US     garbage from two threads for 4 s, pausing after each MiB; prints the MiB
 */
public class HeapLoad {
    static volatile Object sink;
    static final List<Object> KEPT = new ArrayList<>();
    static final Map<Integer, String> MAP = new HashMap<>();
    static final List<String> LIST = new LinkedList<>();

    // The names give the size of each array with its header.
    static void size64() { sink = new byte[64 - 16]; }
    static void size4k() { sink = new byte[(4 << 10) - 16]; }
    static void size512k() { sink = new byte[(512 << 10) - 16]; }
    static void size4m() { sink = new byte[(4 << 20) - 16]; }
    static void mixed128() { sink = new byte[128 - 16]; }
    static void mixed200k() { sink = new byte[(200 << 10) - 16]; }
    static void leak() { KEPT.add(new byte[1024 - 16]); }
    static void garbage() { sink = new byte[1024 - 16]; }

    static void repeat(Runnable work, long times) {
        for (long i = 0; i < times; i++) work.run();
    }

    static void sites(long bytes) {
        repeat(HeapLoad::size64, bytes / 64);
        repeat(HeapLoad::size4k, bytes >> 12);
        repeat(HeapLoad::size512k, bytes >> 19);
        repeat(HeapLoad::size4m, bytes >> 22);
        repeat(() -> { repeat(HeapLoad::mixed128, 1600); mixed200k(); }, bytes / (200 << 10));
    }

    static void stalls(long pauseMicroseconds) {
        long deadline = System.nanoTime() + 4_000_000_000L;
        long rounds = Arrays.asList(1, 2).parallelStream().mapToLong(thread -> {
            long done = 0;
            for (; System.nanoTime() < deadline; done++) {
                repeat(HeapLoad::size4k, 128);
                size512k();
                java.util.concurrent.locks.LockSupport.parkNanos(pauseMicroseconds * 1000);
            }
            return done;
        }).sum();
        System.out.println(rounds);
    }

    public static void main(String[] args) throws Exception {
        long amount = Long.parseLong(args[1]);
        if (args[0].equals("sites")) sites(amount);
        if (args[0].equals("stalls")) stalls(amount);
        if (args[0].equals("map")) repeat(() -> MAP.put(MAP.size(), Integer.toString(MAP.size())), amount);
        if (args[0].equals("list")) repeat(() -> LIST.add(Integer.toString(LIST.size())), amount);
        if (MAP.size() + LIST.size() > 0) {
            System.gc();
            System.out.println("ready");
            System.in.read();
        }
        if (args[0].equals("leak")) {
            repeat(() -> { leak(); repeat(HeapLoad::garbage, 7); }, amount / 1024);
            System.gc();
        }
    }
}
