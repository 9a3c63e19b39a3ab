/** One recording for each argument, OPTIONS:BYTES:SIZE, of so many bytes in arrays of that size. */
public class Volume {
    static void allocate(long bytes, int size) {
        for (long done = 0; done < bytes; done += size) Agent.sink = new byte[size - 16];
    }

    static void whileStopped() {
        for (int i = 0; i < 20_000; i++) Agent.sink = new int[256];
    }

    public static void main(String[] args) throws Exception {
        for (String argument : args) {
            String[] parts = argument.split(":");
            Agent.run("start," + parts[0]);
            Agent.inThread("worker", () -> allocate(Long.parseLong(parts[1]), Integer.parseInt(parts[2])));
            Agent.run("stop");
            whileStopped();
        }
    }
}
