/** Burns CPU in C under Java under C under Java, sleeps at two places, and leaks in C. */
public class Mixed {
    static void inner() {
        Native.spinFor(150);
    }

    static void leakInC() {
        for (int i = 0; i < 800; i++) {
            Native.leak(20_000);
            Native.churn(50_000);
        }
    }

    static void firstNap() throws InterruptedException {
        Thread.sleep(300);
    }

    static void secondNap() throws InterruptedException {
        Thread.sleep(300);
    }

    public static void main(String[] args) throws Exception {
        Native.callBack(Mixed::inner);
        if (args.length > 0) {
            firstNap();
            secondNap();
        }
        leakInC(); // Last, as so many samples in a row can make the thread back off.
    }
}
