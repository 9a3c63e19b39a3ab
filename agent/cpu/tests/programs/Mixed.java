/** Burns CPU in C under Java under C under Java, leaks in C, and sleeps at two places. */
public class Mixed {
    static void inner() {
        Native.runFor(150, () -> Native.spin(100_000));
    }

    static void leakInC() {
        for (int i = 0; i < 400; i++) {
            Native.leak(20_000);
            Native.churn(50_000);
        }
    }

    static void shortNap() throws InterruptedException {
        Thread.sleep(200);
    }

    static void longNap() throws InterruptedException {
        Thread.sleep(600);
    }

    public static void main(String[] args) throws Exception {
        leakInC();
        Native.callBack(Mixed::inner);
        if (args.length > 0) {
            long began = System.nanoTime();
            shortNap();
            long between = System.nanoTime();
            longNap();
            System.out.println((between - began) + " " + (System.nanoTime() - between));
        }
    }
}
