import java.io.*;
import java.util.Random;

/**
 * For each number of milliseconds on standard input, serves ServerLoad's requests for that long below
 * 40 more frames, as in a framework. Prints the requests per second.
 */
public class PacedLoad {
    static final Random RANDOM = new Random(1);

    static long serve(int depth, long deadline) {
        if (depth > 0) return serve(depth - 1, deadline);
        long served = 0;
        for (; System.nanoTime() < deadline; served++) {
            ServerLoad.count(ServerLoad.render(ServerLoad.parse(ServerLoad.request(RANDOM))));
        }
        return served;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            long served = 0, began = System.nanoTime(), end = began + Long.parseLong(line) * 1_000_000;
            for (long now = began; now < end; now = System.nanoTime()) served += serve(40, now + 100_000);
            System.out.println(served * 1e9 / (System.nanoTime() - began));
        }
    }
}
