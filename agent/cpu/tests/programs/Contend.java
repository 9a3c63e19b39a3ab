import java.nio.file.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Makes "waiter" wait once for each kind of lock, and once for a latch, which is no lock. */
public class Contend {
    static final class Gate {}

    interface Action { void run() throws Exception; }

    static volatile Path waitersTask;

    /** The JVM sets a thread's state before it tells the agent, so the kernel is asked too. */
    static boolean isAsleep(Thread thread) throws Exception {
        return thread.getState() != Thread.State.RUNNABLE
                && new String(Files.readAllBytes(waitersTask.resolve("stat"))).contains(") S ");
    }

    static Thread start(String kind, Action action) throws Exception {
        Runnable task = () -> {
            try {
                waitersTask = Paths.get("/proc/thread-self").toRealPath();
                action.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
        Thread thread = kind.equals("virtual") ? Stress.virtualThread(task) : new Thread(task);
        thread.setName("waiter");
        waitersTask = null;
        thread.start();
        while (waitersTask == null || !isAsleep(thread)) Thread.sleep(1);
        Thread.sleep(100);
        return thread;
    }

    static void enter(Gate gate) {
        synchronized (gate) {
            gate.notify();
        }
    }

    public static void main(String[] args) throws Exception {
        Gate gate = new Gate();
        Thread waiter;
        synchronized (gate) {
            waiter = start(args[0], () -> enter(gate));
        }
        waiter.join();

        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        waiter = start("platform", lock::lock);
        lock.unlock();
        waiter.join();

        Semaphore semaphore = new Semaphore(0);
        waiter = start("platform", () -> semaphore.tryAcquire(1, TimeUnit.HOURS));
        semaphore.release();
        waiter.join();

        CountDownLatch latch = new CountDownLatch(1);
        waiter = start("platform", latch::await);
        latch.countDown();
        waiter.join();
    }
}
