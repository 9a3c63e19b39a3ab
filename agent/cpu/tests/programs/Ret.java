/** Spends its time calling and returning. Run it with leaf kept in the interpreter. */
public class Ret {
    static volatile int sink;

    static int leaf(int x) {
        return x + 1;
    }

    static void mid() {
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum = leaf(sum);
        sink = sum;
    }

    public static void main(String[] args) {
        Native.runFor(Long.parseLong(args[0]), Ret::mid);
    }
}
