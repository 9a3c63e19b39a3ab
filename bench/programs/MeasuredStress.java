import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.regex.*;
import javax.management.ObjectName;

/**
 * Stress, beside a thread that writes three numbers to memory.txt each second: the bytes that the JVM's
 * native memory tracking accounts for, those taken from malloc by anything else, the agent included,
 * and those that were freed and that malloc keeps.
 */
public class MeasuredStress {
    static final Pattern TOTALS = Pattern.compile("committed=(\\d+)\\s+malloc: (\\d+) #(\\d+)");
    /** What glibc adds to a block on average: its size, and padding to 16 bytes. */
    static final int BLOCK_OVERHEAD = 16;

    static void measure(PrintStream out) throws Exception {
        Object summary = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "vmNativeMemory",
                new Object[] {new String[] {"summary", "scale=1"}}, new String[] {String[].class.getName()});
        long inUse = Native.mallocBytesInUse();
        Matcher totals = TOTALS.matcher(summary.toString());
        if (totals.find()) {
            long tracked = Long.parseLong(totals.group(2)) + BLOCK_OVERHEAD * Long.parseLong(totals.group(3));
            out.println(totals.group(1) + " " + (inUse - tracked) + " " + Native.mallocBytesFree());
        }
        Thread.sleep(1000);
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = new PrintStream("memory.txt");
        Stress.repeat("measuring", () -> measure(out));
        Stress.main(args);
    }
}
