import java.nio.file.Paths;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/** Serves a few requests, on a pool and on virtual threads, and records them into args[0]. */
public class Requests {
    @Name("acme.Request")
    static class Request extends Event {
        String endpoint;
    }

    @Name("acme.Step")
    static class Step extends Event {
        String step;
    }

    interface Handler {
        void handle() throws InterruptedException;
    }

    static final BlockingQueue<String> CONNECTIONS = new ArrayBlockingQueue<>(1);

    static Void serve(String endpoint, Handler handler) throws InterruptedException {
        Request request = new Request();
        request.endpoint = endpoint;
        request.begin();
        handler.handle();
        request.commit();
        return null;
    }

    static void search() throws InterruptedException {
        Step step = new Step();
        step.step = "borrow";
        step.begin();
        CONNECTIONS.take();
        step.commit();
        Thread.sleep(1);
    }

    static void audit() throws InterruptedException {
        Thread.sleep(20);
    }

    static void order() throws InterruptedException {
        Thread.sleep(20);
    }

    /** Until the thread has parked below that method. */
    static void awaitPark(Thread thread, String method) {
        while (thread.getState() != Thread.State.WAITING
                || !java.util.Arrays.toString(thread.getStackTrace()).contains(method)) {
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording();
                ExecutorService pool = Executors.newFixedThreadPool(1);
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            for (String event : new String[] {"jdk.ThreadPark", "jdk.ThreadSleep"}) {
                recording.enable(event).withThreshold(Duration.ZERO).withStackTrace();
            }
            recording.start();
            Thread worker = pool.submit(Thread::currentThread).get();
            awaitPark(worker, "getTask");
            var search = pool.submit(() -> serve("/search", Requests::search));
            awaitPark(worker, "search");
            var audit = virtual.submit(() -> serve("/audit", Requests::audit));
            virtual.submit(() -> serve("/order", Requests::order)).get();
            audit.get();
            CONNECTIONS.add("connection");
            search.get();
            recording.dump(Paths.get(args[0]));
        }
    }
}
