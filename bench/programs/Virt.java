import java.util.concurrent.Executors;

/**
 * Usage: Virt THREADS top|deep. Virtual threads that burn CPU 8 frames down, and sleep in between:
 * in the outermost frame, or in the innermost.
 */
public class Virt {
    static volatile long sink;
    static boolean deep;
    static final Object M = new Object();

    static void burn() {
        long x = 1;
        for (int i = 0; i < 3000; i++) x = x * 31 + (x >>> 7);
        sink = x + new byte[(int) (x & 255)].length;
    }

    static void down(int n) throws Exception {
        if (n > 0) {
            down(n - 1);
            sink++;
            return;
        }
        if (deep)
            Thread.sleep(1);
        burn();
    }

    static void task() {
        try {
            for (int i = 0; i < 3; i++) {
                if (!deep)
                    Thread.sleep(1);
                down(8);
                synchronized (M) {
                    sink++;
                }
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
    }

    public static void main(String[] a) {
        deep = a[1].equals("deep");
        try (var x = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < Integer.parseInt(a[0]); i++) x.execute(Virt::task);
        }
        System.out.println("DONE");
    }
}
