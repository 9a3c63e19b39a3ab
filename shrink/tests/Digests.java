import java.io.PrintStream;
import java.nio.file.Paths;
import jdk.jfr.consumer.RecordingFile;

/** JfrOracle's digest of many files in one JVM: "== FILE", then its lines or "FAILED". */
public class Digests {
    public static void main(String[] files) {
        PrintStream out = System.out;
        for (String name : files) {
            out.println("== " + name);
            JfrOracle.HASHES.clear();
            JfrOracle.OPEN.clear();
            try (RecordingFile file = new RecordingFile(Paths.get(name))) {
                JfrOracle.digest(file, out);
            } catch (Exception | InternalError failure) {
                out.println("FAILED " + failure);
            }
        }
    }
}
