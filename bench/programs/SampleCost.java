import com.sun.management.ThreadMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;

/**
 * Serves the same requests of ServerLoad under no agent and then under each, round after round.
 *
 * Usage: SampleCost ROUNDS LIBRARY=OPTIONS... Prints a line for each round: the bytes allocated in a
 * turn, and the CPU nanoseconds of each turn, in this thread and in the agents' own.
 */
public class SampleCost {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static long allocated;

    static void serve(int requests) {
        Random random = new Random(0);
        for (int i = 0; i < requests; i++) {
            ServerLoad.count(ServerLoad.render(ServerLoad.parse(ServerLoad.request(random))));
        }
    }

    /** Of the threads that an agent has started since the given one. */
    static long agentNanos(long lastThread) throws Exception {
        long nanos = 0;
        for (File task : new File("/proc/self/task").listFiles()) {
            if (Long.parseLong(task.getName()) > lastThread) {
                nanos += Long.parseLong(Files.readString(task.toPath().resolve("schedstat")).split(" ")[0]);
            }
        }
        return nanos;
    }

    static long lastThread() {
        return Arrays.stream(new File("/proc/self/task").list()).mapToLong(Long::parseLong).max().getAsLong();
    }

    static long turn(long lastThread) throws Exception {
        serve(3000);
        long others = agentNanos(lastThread), bytes = THREADS.getCurrentThreadAllocatedBytes();
        long own = THREADS.getCurrentThreadCpuTime();
        serve(6000);
        own = THREADS.getCurrentThreadCpuTime() - own;
        allocated = THREADS.getCurrentThreadAllocatedBytes() - bytes;
        return own + agentNanos(lastThread) - others;
    }

    public static void main(String[] args) throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        for (int i = 0; i < 20; i++) turn(lastThread());
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            StringBuilder line = new StringBuilder().append(turn(lastThread()));
            line.insert(0, "round " + allocated + " ");
            for (String agent : Arrays.copyOfRange(args, 1, args.length)) {
                String[] parts = agent.split("=", 2);
                long lastThread = lastThread();
                self.loadAgentPath(parts[0], "start," + parts[1]);
                line.append(' ').append(turn(lastThread));
                self.loadAgentPath(parts[0], "stop");
            }
            System.out.println(line);
        }
    }
}
