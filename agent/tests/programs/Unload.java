import java.lang.ref.WeakReference;
import java.net.*;
import java.util.*;
import java.util.function.Supplier;

/** Keeps arrays from classes and threads that go away, while another thread dumps. Usage: OPTIONS */
public class Unload {
    public static class Plugin implements Supplier<Object> {
        public Object get() {
            return new double[] {1, new Plugin[1].length}; // line: plugin
        }
    }

    static final List<Object> KEPT = new Vector<>();
    static final List<WeakReference<ClassLoader>> LOADERS = new Vector<>();
    static volatile boolean done;

    static void runPlugin() {
        URL[] path = {Unload.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            KEPT.add(((Supplier<?>) loader.loadClass("Unload$Plugin").getConstructor().newInstance()).get());
            LOADERS.add(new WeakReference<>(loader));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        runPlugin();
        Agent.run("start," + args[0]);
        Thread dumper = new Thread(() -> {
            for (int i = 0; i < 6 && !done; i++) Agent.run("dump");
        });
        for (int i = 0; i < 12; i++) {
            Agent.inThread("plugin-" + i, Unload::runPlugin);
            if (i == 1) dumper.start();
            if (i % 2 == 1) System.gc();
        }
        done = true;
        dumper.join();
        System.gc();
        Agent.run("stop");
        System.out.println(LOADERS.stream().filter(loader -> loader.get() == null).count());
    }
}
