import java.util.*;

/** Keeps arrays two steps below the 100,000 entries of a map. Usage: OPTIONS */
public class Hoard {
    static final Map<Integer, Object> MAP = new HashMap<>();

    public static void main(String[] args) throws Exception {
        Agent.run("start," + args[0]);
        Agent.inThread("hoarder", () -> {
            for (int i = 0; i < 100_000; i++) MAP.put(i, new Object[] {new char[64]});
        });
        System.gc();
        Agent.run("stop");
    }
}
