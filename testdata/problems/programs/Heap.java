import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Problems of garbage collection and memory. See Problem. */
public class Heap extends Problem {
    static final List<Object> KEPT = new ArrayList<>();

    static class Node {
        Node next;
        long value;

        Node(Node next) {
            this.next = next;
        }
    }

    static Node chain(int length) {
        Node head = null;
        for (int i = 0; i < length; i++) {
            head = new Node(head);
        }
        return head;
    }

    /** About this many KiB of garbage, and a millisecond's rest. */
    static void litter(int kib) throws Exception {
        for (int i = 0; i < kib; i++) {
            sink = new byte[1008];
        }
        Thread.sleep(1);
    }

    static void keep(int kib) {
        for (int i = 0; i < kib; i++) {
            KEPT.add(new byte[1008]);
        }
    }

    /** Replaces the oldest of some chains, so that each lives through a few collections. */
    static void rotate(int chains) throws Exception {
        Node[] recent = new Node[chains];
        for (int i = 0; running(); i++) {
            if (cured && i >= chains) {
                recent[i % chains].value = i;
            } else {
                recent[i % chains] = chain(10_000);
            }
            Thread.sleep(1);
        }
    }

    static void survivors() throws Exception {
        rotate(30);
    }

    static void promotion() throws Exception {
        rotate(25);
    }

    static void manySmallObjects() throws Exception {
        KEPT.add(cured ? new long[12_000_000] : chain(12_000_000));
        repeat(() -> litter(100));
    }

    static void tidyUp() {
        System.gc();
    }

    static void explicit() throws Exception {
        KEPT.add(chain(500_000));
        repeat(() -> {
            Thread.sleep(250);
            if (!cured) {
                tidyUp();
            }
        });
    }

    static void export() {
        sink = new byte[cured ? 64 << 10 : 6 << 20];
    }

    static void humongous() throws Exception {
        repeat(() -> {
            export();
            Thread.sleep(20);
        });
    }

    static void outrunCollector() throws Exception {
        KEPT.add(chain(600_000));
        repeat(() -> litter(cured ? 4 : 8000));
    }

    static void nearlyFull() throws Exception {
        keep(cured ? 15_000 : 56_000);
        repeat(() -> litter(20));
    }

    static void remember() {
        KEPT.add(new byte[8000 + KEPT.size() % 97]);
    }

    /** One object for each millisecond, however busy the machine is. */
    static void leak() throws Exception {
        long start = System.nanoTime();
        repeat(() -> {
            for (; number < (System.nanoTime() - start) / 1_000_000; number++) {
                remember();
                if (cured && KEPT.size() > 100) {
                    KEPT.remove(0);
                }
            }
            litter(40);
        });
    }

    static Object plugin() {
        ClassLoader loader = new ClassLoader() {};
        return Proxy.newProxyInstance(loader, new Class<?>[] {List.class}, (p, m, a) -> null);
    }

    static void classes() throws Exception {
        try {
            while (!cured || KEPT.size() < 20) {
                KEPT.add(plugin());
            }
        } catch (OutOfMemoryError e) {
            KEPT.clear(); // The recorder needs room for its own classes.
        }
        repeat(() -> litter(40)); // Metaspace is measured at collections.
    }

    static void directBuffers() throws Exception {
        for (int i = 0; i < (cured ? 4 : 31); i++) {
            KEPT.add(ByteBuffer.allocateDirect(1 << 20));
        }
        idle();
    }

    static void render() {
        sink = new char[cured ? 50 : 4000];
    }

    static void allocation() throws Exception {
        repeat(() -> {
            for (int i = 0; i < 200; i++) {
                render();
            }
            Thread.sleep(1);
        });
    }
}
