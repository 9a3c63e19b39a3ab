import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.*;

/** Records a little of everything that a view shows. Needs JDK 25. */
public class Everything {
    static final Object LOCK = new Object();
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static class Finalized {
        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            sink = null;
        }
    }

    static class Pinning {
        static {
            LockSupport.parkNanos(5_000_000);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Path output = Path.of(arguments[0]);
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            for (String type : ("ClassLoad Compilation CompilerPhase FileRead FileWrite SocketRead"
                    + " SocketWrite JavaMonitorEnter JavaMonitorInflate JavaMonitorWait ThreadPark"
                    + " ThreadSleep VirtualThreadPinned SafepointBegin SafepointEnd ObjectCount"
                    + " SafepointStateSynchronization ExecuteVMOperation JavaExceptionThrow"
                    + " ObjectCountAfterGC ObjectAllocationInNewTLAB ObjectAllocationOutsideTLAB"
                    + " GCPhaseParallel GCPhasePauseLevel2 GCPhasePauseLevel3 GCPhasePauseLevel4"
                    + " GCPhaseConcurrentLevel1 NativeLibraryLoad CPUTimeSample"
                    + " AllocationRequiringGC").split(" "))
                recording.enable("jdk." + type).withoutThreshold();
            for (String type : ("CPULoad ThreadCPULoad NetworkUtilization ExceptionStatistics"
                    + " JavaThreadStatistics CompilerStatistics NativeMemoryUsage").split(" "))
                recording.enable("jdk." + type).with("period", "200 ms");
            recording.enable("jdk.DeprecatedInvocation").with("level", "all");
            recording.enable("jdk.MethodTiming").with("filter", "Everything::compute;Everything::fail");
            recording.enable("jdk.MethodTrace").with("filter", "Everything::fail").withoutThreshold();
            recording.start();
            work(output.resolveSibling("scratch"));
            work(output.resolveSibling("other scratch"));
            recording.dump(output);
        }
    }

    @SuppressWarnings("removal")
    static void work(Path scratch) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int at = 0; at < 3; at++)
            threads.add(Thread.ofPlatform().name("worker-" + at % 2).start(Everything::contend));
        threads.add(Thread.ofVirtual().start(Pinning::new));
        for (int round = 0; round < 40; round++) {
            sink = compute(round);
            KEPT.add(new long[20_000]);
            sink = new Finalized();
            fail(round);
        }
        transfer(scratch);
        try {
            System.loadLibrary("absent");
        } catch (UnsatisfiedLinkError | SecurityException expected) {
            sink = System.getSecurityManager();
        }
        try {
            System.load(scratch.toAbsolutePath().toString());
        } catch (UnsatisfiedLinkError expected) {
            System.gc();
        }
        for (Thread thread : threads)
            thread.join();
    }

    static Object compute(int round) {
        Map<String, int[]> map = new HashMap<>();
        for (int at = 0; at < 40_000; at++)
            map.put("key" + (at + round) % 5000, new int[at % 64]);
        return map;
    }

    static void fail(int round) {
        try {
            sink = round % 3 == 0 ? Integer.parseInt("x" + round % 2) : List.of().get(round % 2);
        } catch (RuntimeException expected) {
            sink = expected;
        }
    }

    static void contend() {
        for (int round = 0; round < 10; round++) {
            synchronized (LOCK) {
                LockSupport.parkNanos(3_000_000);
            }
            sink = new byte[300_000];
        }
    }

    static void transfer(Path scratch) throws Exception {
        for (int size = 100; size < 100_000; size *= 7) {
            try (OutputStream out = new FileOutputStream(scratch.toFile())) {
                out.write(new byte[size]);
            }
            try (InputStream in = new FileInputStream(scratch.toFile())) {
                while (in.read(new byte[8000]) > 0)
                    sink = in;
            }
        }
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, server.getLocalPort());
                Socket accepted = server.accept()) {
            client.getOutputStream().write(new byte[3000]);
            accepted.getInputStream().readNBytes(3000);
            accepted.setSoTimeout(300);
            accepted.getInputStream().read();
        } catch (SocketTimeoutException expected) {
            sink = expected;
        }
    }
}
