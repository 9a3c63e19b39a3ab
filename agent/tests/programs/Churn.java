import java.util.concurrent.CountDownLatch;

/** 24 threads allocate while recordings start, dump and stop. Usage: CYCLES OPTIONS */
public class Churn {
    static volatile CountDownLatch atWork;

    static void work() {
        Object[] recent = new Object[64];
        for (int i = 0, left = 2048; ; i++) {
            recent[i & 63] = new byte[i & 2047];
            if (i % 64 == 0) Thread.yield();
            if (atWork != null && left > 0 && --left == 0) atWork.countDown();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 24; i++) {
            Thread thread = new Thread(Churn::work, "churner-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        for (int cycle = 0; cycle < Integer.parseInt(args[0]); cycle++) {
            Agent.run("start,file=cycle-" + cycle + ".jfr," + args[1]);
            Thread.sleep(10);
            if (cycle % 3 == 0) Agent.run("dump");
            Agent.run("stop");
        }
        // The last one is left to the JVM's exit, with the threads still at work, 2 MiB each later.
        Agent.run("start,file=exit.jfr," + args[1]);
        atWork = new CountDownLatch(24);
        atWork.await();
    }
}
