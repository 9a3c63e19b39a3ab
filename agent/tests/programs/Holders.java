import java.lang.ref.*;
import java.util.*;

/** Holds arrays in many ways. An array's length tells which. Usage: OPTIONS [BALLAST_OBJECTS] */
public class Holders {
    interface Base { int A = 1, B = 2; }
    interface Derived extends Base { int C = 3; }

    static class Parent implements Base { int before; static long unrelated; Object inherited; }
    static class Child extends Parent implements Derived { long gap; Object own; static Object shared; }
    static class Link { Link next; Object payload; }

    static class Tagged extends WeakReference<Object> implements Derived {
        Object extra;
        Tagged(Object referent) { super(referent); }
    }

    static final ThreadLocal<Object> PER_THREAD = new ThreadLocal<>();
    static Child child;
    static Object[] slots;
    static Link chain, ballast;
    static Object soft, weak, behindWeak;
    static Map<Integer, Object> cache;

    static Link chainTo(Object payload, int links) {
        Link head = new Link();
        head.payload = payload;
        for (int i = 1; i < links; i++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        return head;
    }

    static Link endOf(Link link) {
        while (link.next != null) link = link.next;
        return link;
    }

    static void build() {
        child = new Child();
        child.inherited = new char[101];
        child.own = new char[102];
        Child.shared = new char[103];
        slots = new Object[9];
        slots[7] = new char[104];
        endOf(chain).payload = new char[105];
        if (ballast != null) endOf(ballast).payload = new char[112];
        soft = new SoftReference<>(new char[106]);
        Object twice = new char[107];
        Tagged tagged = new Tagged(twice);
        tagged.extra = new char[108];
        weak = tagged;
        behindWeak = chainTo(twice, 5);
        cache = new LinkedHashMap<>();
        for (int i = 0; i < 300; i++) cache.put(i, i == 150 ? new char[109] : "");
    }

    static void holdAndDump() {
        build();
        PER_THREAD.set(new char[110]);
        char[] local = new char[111];
        System.gc();
        Agent.run("dump");
        Agent.sink = local;
    }

    public static void main(String[] args) throws Exception {
        chain = chainTo(null, 500);
        if (args.length > 1) ballast = chainTo(null, Integer.parseInt(args[1]));
        Agent.run("start," + args[0]);
        Agent.inThread("holder", Holders::holdAndDump);
        Agent.run("stop");
    }
}
