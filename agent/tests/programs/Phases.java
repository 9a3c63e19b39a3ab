import java.util.*;

/** Leaks 16 MiB early and as much late, amid garbage, with a dump after each. Usage: OPTIONS */
public class Phases {
    static final List<Object> EARLY = new ArrayList<>(16384), LATE = new ArrayList<>(16384);

    static void early() { EARLY.add(new byte[1008]); }
    static void late() { LATE.add(new byte[1008]); }

    static void garbage() {
        for (int i = 0; i < 3; i++) Agent.sink = new byte[1008];
    }

    static void phase(Runnable leak, int count) throws Exception {
        Agent.inThread("leaker", () -> {
            for (int i = 0; i < count; i++) { leak.run(); garbage(); }
        });
        Agent.sink = null;
        System.gc();
        Agent.run("dump");
    }

    public static void main(String[] args) throws Exception {
        Agent.run("start," + args[0]);
        phase(Phases::early, 16384);
        phase(Phases::late, 16384);
        EARLY.clear();
        phase(null, 0);
        Agent.run("stop");
    }
}
