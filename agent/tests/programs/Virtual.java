import java.util.*;

/** Allocates in 20 virtual threads, after each has been off its carrier. Usage: OPTIONS */
public class Virtual {
    static final List<Object> KEPT = new Vector<>();

    static void work() {
        Thread.yield();
        KEPT.add(new double[7]);
    }

    public static void main(String[] args) throws Exception {
        Agent.run("start," + args[0]);
        Class<?> builder = Class.forName("java.lang.Thread$Builder");
        Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
        builder.getMethod("name", String.class, long.class).invoke(virtual, "virtual-", 0);
        for (int i = 0; i < 20; i++) {
            Runnable work = Virtual::work;
            ((Thread) builder.getMethod("start", Runnable.class).invoke(virtual, work)).join();
        }
        System.gc();
        Agent.run("stop");
    }
}
