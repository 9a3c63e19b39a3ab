/** One thread works under two names, for two seconds each. */
public class Rename {
    static volatile Object garbage;

    static void spin(long millis) {
        long end = System.nanoTime() + millis * 1_000_000;
        while (System.nanoTime() < end) {
            for (int i = 0; i < 200; i++) System.nanoTime();
            garbage = new byte[64];
        }
    }

    static void first(long millis) {
        spin(millis);
    }

    static void second(long millis) {
        spin(millis);
    }

    static void work() {
        Thread.currentThread().setName("job-1");
        first(2000);
        Thread.currentThread().setName("job-2");
        second(2000);
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(Rename::work, "pool-worker");
        worker.start();
        worker.join();
    }
}
