import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Leaks 100 MB through the JVM's own malloc. */
public class UnsafeLeak {
    static void leak(Unsafe unsafe) {
        for (int i = 0; i < 1000; i++) unsafe.allocateMemory(100_000);
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        leak((Unsafe) field.get(null));
    }
}
