import com.sun.tools.attach.VirtualMachine;
import java.util.*;

/**
 * Serves ServerLoad's requests in one thread, in short turns under each agent. They all get the same
 * compiled code, which differs more between two runs than the agents do.
 *
 * Usage: HeapCost ROUNDS LIBRARY=OPTIONS... Prints a line for each round, with the requests served
 * under no agent and then under each.
 */
public class HeapCost {
    static final Random RANDOM = new Random(0);

    static long serve(long milliseconds) {
        long served = 0;
        for (long end = System.nanoTime() + milliseconds * 1_000_000; System.nanoTime() < end; served++) {
            ServerLoad.count(ServerLoad.render(ServerLoad.parse(ServerLoad.request(RANDOM))));
        }
        return served;
    }

    static long turn() {
        serve(20);
        return serve(150);
    }

    public static void main(String[] args) throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        for (int i = 0; i < 20; i++) turn();
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            StringBuilder line = new StringBuilder("served " + turn());
            for (String agent : Arrays.copyOfRange(args, 1, args.length)) {
                String[] parts = agent.split("=", 2);
                self.loadAgentPath(parts[0], "start," + parts[1]);
                line.append(' ').append(turn());
                self.loadAgentPath(parts[0], "stop");
            }
            System.out.println(line);
        }
    }
}
