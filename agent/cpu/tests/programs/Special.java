/** Spins in one of the JVM's stubs, and on a virtual thread before and after it has yielded. */
public class Special {
    static void copy(byte[] from, byte[] to) {
        System.arraycopy(from, 0, to, 0, from.length);
    }

    static void beforeYield() {
        Native.spinFor(60);
    }

    static void afterYield(int depth) {
        if (depth > 0) {
            afterYield(depth - 1);
        } else {
            Thread.yield();
            Native.spinFor(60);
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] small = new byte[1], from = new byte[1 << 16], to = new byte[1 << 16];
        for (int i = 0; i < 20_000; i++) copy(small, to);
        Native.runFor(100, () -> copy(from, to));
        Thread thread = Stress.virtualThread(() -> {
            beforeYield();
            afterYield(100);
        });
        if (thread != null) {
            thread.start();
            thread.join();
        }
    }
}
