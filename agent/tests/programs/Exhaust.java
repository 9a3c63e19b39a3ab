import java.util.*;

/** Fills the heap from a local variable, and waits to be killed once that has been unwound. */
public class Exhaust {
    static void fill() {
        List<byte[]> hoard = new LinkedList<>();
        while (true) hoard.add(new byte[4080]);
    }

    public static void main(String[] args) throws Exception {
        try {
            fill();
        } catch (OutOfMemoryError expected) {
            System.out.println("exhausted");
        }
        System.in.read();
    }
}
