import java.util.*;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.*;

/**
 * A little of everything that a profile can show: computing, allocating, leaking, contending and
 * waiting, with awkward names and a custom event that has every type of field.
 *
 * Usage: Sampler SECONDS [rotate]. With "rotate" it ends a chunk halfway. Needs JDK 11 or later.
 */
public class Sampler {
    static final List<byte[]> LEAK = new ArrayList<>();
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile Object sink;
    static volatile boolean running = true;

    @Name("example.Order")
    @Label("Order")
    @Category({"Example", "Shop"})
    static class Order extends Event {
        boolean paid;
        byte priority;
        char grade;
        short shelf;
        int number;
        @DataAmount long size;
        float share;
        double price;
        String customer;
        Class<?> kind;
        Thread clerk;
        @Timespan(Timespan.MILLISECONDS) long delay;
        @Timestamp(Timestamp.MILLISECONDS_SINCE_EPOCH) long due;
    }

    public static void main(String[] args) throws Exception {
        long millis = (long) (Double.parseDouble(args[0]) * 1000);
        List<Thread> threads = List.of(
                repeat("compute", () -> sink = fibonacci(27)),
                repeat("allocate", Sampler::allocate),
                repeat("</script>;\n\"\uD83D\uDE00\"", Sampler::contend),
                repeat("=SUM(1,2)", Sampler::contend));
        for (int number = 1; number <= 10; number++) order(number);
        Thread.sleep(millis / 2);
        if (args.length > 1) {
            try (Recording rotation = new Recording()) { rotation.start(); }
        }
        Thread.sleep(millis / 2);
        running = false;
        for (Thread thread : threads) thread.join();
        System.gc();
    }

    static Thread repeat(String name, Runnable step) {
        Thread thread = new Thread(() -> { while (running) step.run(); }, name);
        thread.start();
        return thread;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void allocate() {
        for (int i = 0; i < 2000; i++) sink = new int[64];
        sink = new long[100_000];
        leak();
        pause(10);
    }

    static void leak() {
        LEAK.add(new byte[128 * 1024]);
    }

    static void contend() {
        synchronized (MONITOR) { pause(30); }
        LOCK.lock();
        try { pause(60); } finally { LOCK.unlock(); }
    }

    static void order(int number) {
        Order order = new Order();
        order.paid = number % 2 == 0;
        order.priority = (byte) -number;
        order.grade = '\u00e9';
        order.shelf = (short) (-100 * number);
        order.number = number;
        order.size = 1000L * number;
        order.share = number / 4f;
        order.price = -1.5 * number;
        order.customer = number == 1 ? null : number == 2 ? "" : "Zo\u00eb \uD83D\uDE00 " + number;
        order.kind = String[].class;
        order.clerk = Thread.currentThread();
        order.delay = number;
        order.due = 1_700_000_000_000L + number;
        order.commit();
    }

    static void pause(long millis) {
        try { Thread.sleep(millis); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }
}
