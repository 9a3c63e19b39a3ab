import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

/**
 * Prints "SIZE STACK" at places where it then mallocs SIZE bytes, so that the JVM's own idea of each
 * stack can be set beside the walker's. The callers are warmed up until they are compiled.
 */
public class Exact {
    static long size = 64 << 20;
    static boolean reporting;
    static Runnable interruption = () -> {};

    static class Base {
        int value() { return 1; }
    }

    static class Late extends Base {
        @Override int value() { return 2; }
    }

    static Base base = new Base();

    static int report(int x) {
        if (reporting) emit();
        return x;
    }

    static void emit() {
        interruption.run();
        StackTraceElement[] stack = new Throwable().getStackTrace();
        StringBuilder line = new StringBuilder().append(++size).append(' ');
        for (int i = stack.length - 1; i > 0; i--) {
            line.append(stack[i].getClassName()).append('.').append(stack[i].getMethodName());
            line.append(':').append(Math.max(0, stack[i].getLineNumber())).append(i > 1 ? ";" : "");
        }
        System.out.println(line);
        Native.churn(size);
    }

    static int small(int x) {
        return report(x) + 1;
    }

    static int nested(int x) {
        int first = small(x);
        return first + small(x + 1);
    }

    static int recurse(int depth) {
        return depth == 0 ? nested(depth) : recurse(depth - 1) + 1;
    }

    static synchronized long wide(long a, long b, long c, long d, long e, long f, long g, double h) {
        return small((int) (a + b + c + d + e + f + g + h));
    }

    static int speculate(int x) {
        return base.value() + small(x);
    }

    static int all(int x, MethodHandle handle) throws Throwable {
        IntUnaryOperator lambda = y -> nested(y);
        return recurse(4) + (int) wide(x, 2, 3, 4, 5, 6, 7, 8) + lambda.applyAsInt(x)
                + (int) handle.invokeExact(x) + speculate(x);
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle handle = MethodHandles.lookup()
                .findStatic(Exact.class, "small", MethodType.methodType(int.class, int.class));
        for (int i = 0; i < 12_000; i++) {
            reporting = i % 4000 == 0; // Seen in the profile, so that it is compiled as a call.
            all(i, handle);
        }
        reporting = true;
        all(0, handle);
        Native.callBack(() -> nested(0));
        // Loading a subclass deoptimizes the frames that are waiting below.
        interruption = () -> base = new Late();
        all(0, handle);
    }
}
