import java.io.*;
import java.util.*;

/**
 * Does what each line of its input says, and answers with a line: "leak" keeps 8 MiB and collects,
 * "flood" allocates 300,000 objects, and "LIBRARY COMMAND" goes to that agent. With an argument, a
 * thread leaks a little all the time.
 */
public class Obey {
    static final List<Object> KEPT = new Vector<>();

    static void leak(int count) {
        for (int i = 0; i < count; i++) KEPT.add(new byte[496]);
    }

    static void drip() {
        while (true) {
            if (KEPT.size() < 65536) leak(32);
            for (int i = 0; i < 64; i++) Obey.garbage = new long[510];
            java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
        }
    }

    static void flood() {
        for (int i = 0; i < 300_000; i++) garbage = new Object();
    }

    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        Thread dripper = new Thread(Obey::drip, "dripper");
        dripper.setDaemon(true);
        if (args.length > 0) dripper.start();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", 2);
            if (line.equals("flood")) {
                Thread flooder = new Thread(Obey::flood);
                flooder.start();
                flooder.join();
            } else if (line.equals("leak")) {
                Thread leaker = new Thread(() -> leak(16384), "leaker");
                leaker.start();
                leaker.join();
                System.gc();
            }
            System.out.println(words.length == 2 ? Agent.call(words[0], words[1]) : "done");
        }
    }
}
