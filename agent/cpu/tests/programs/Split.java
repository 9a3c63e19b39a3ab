/** The thread "measured" spends 70% of its CPU in plain, 20% in inlined and 10% in native code. */
public class Split {
    static volatile long sink;

    static long plain(long x) {
        for (int i = 0; i < 400; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    static long inlined(long x) {
        for (int i = 0; i < 400; i++) x = x * 2862933555777941757L + (x >>> 31);
        return x;
    }

    static void callPlain() {
        for (int i = 0; i < 200; i++) sink = plain(sink);
    }

    static void callInlined() {
        for (int i = 0; i < 200; i++) sink = inlined(sink);
    }

    static void share(long millis) {
        Native.runFor(millis * 7 / 10, Split::callPlain);
        Native.runFor(millis * 2 / 10, Split::callInlined);
        Native.spinFor((int) millis / 10);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) callInlined();
        share(50);
        Native.inThread("measured", () -> share(Long.parseLong(args[0])));
    }
}
