import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Threads that are held up. See Problem. */
public class Waits extends Problem {
    static class Ledger {}

    static final Ledger LEDGER = new Ledger();
    static final Lock LOCK = new ReentrantLock();

    static void slowCall() throws InterruptedException {
        if (!cured) {
            Thread.sleep(30);
        }
    }

    static void audit() throws Exception {
        synchronized (LEDGER) {
            slowCall();
        }
        Thread.sleep(cured ? 100 : 1);
    }

    static void monitor() throws Exception {
        repeatOnThreads(6, Waits::audit);
    }

    static void update() throws Exception {
        LOCK.lock();
        try {
            slowCall();
        } finally {
            LOCK.unlock();
        }
        Thread.sleep(cured ? 100 : 1);
    }

    static void lock() throws Exception {
        repeatOnThreads(6, Waits::update);
    }

    static class ConnectionPool {
        final BlockingQueue<Object> free = new ArrayBlockingQueue<>(8, true);

        Object borrow() throws InterruptedException {
            return free.take();
        }
    }

    static void pool() throws Exception {
        ConnectionPool pool = new ConnectionPool();
        for (int i = 0; i < (cured ? 8 : 2); i++) {
            pool.free.add(new Object());
        }
        repeatOnThreads(8, () -> {
            Object connection = pool.borrow();
            Thread.sleep(40);
            pool.free.add(connection);
        });
    }

    static void quote(ExecutorService executor) throws Exception {
        executor.submit(() -> {
            Thread.sleep(40);
            return null;
        }).get();
    }

    static void executor() throws Exception {
        ExecutorService executor = Executors.newFixedThreadPool(cured ? 8 : 2);
        repeatOnThreads(8, () -> quote(executor));
    }

    static void transfer(Object from, Object to, CountDownLatch bothInside) throws Exception {
        synchronized (from) {
            bothInside.countDown();
            bothInside.await(cured ? 0 : 10, TimeUnit.SECONDS);
            synchronized (to) {
                number++;
            }
        }
    }

    static void deadlock() throws Exception {
        Object a = new Ledger();
        Object b = new Ledger();
        CountDownLatch bothInside = new CountDownLatch(2);
        start("teller-1", () -> transfer(a, b, bothInside));
        start("teller-2", () -> transfer(cured ? a : b, cured ? b : a, bothInside));
        idle();
    }

    static Void fetch() throws Exception {
        if (cured) {
            Thread.sleep(50);
        } else {
            synchronized (new Ledger()) {
                Thread.sleep(50);
            }
        }
        return null;
    }

    /** Needs JDK 21; from JDK 24 a monitor does not pin. */
    static void pinned() throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        repeat(() -> {
            threads.submit(Waits::fetch);
            Thread.sleep(30);
        });
    }

    static void answer(Socket client) throws Exception {
        while (client.getInputStream().read() >= 0) {
            Thread.sleep(cured ? 0 : 150);
            client.getOutputStream().write(1);
        }
    }

    static void query(Socket server) throws Exception {
        server.getOutputStream().write(1);
        number = server.getInputStream().read();
    }

    /** When cured, it is the server's threads that wait long, for requests. That is no problem. */
    static void socket() throws Exception {
        ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        start("acceptor", () -> repeat(() -> {
            Socket client = listener.accept();
            start("server", () -> answer(client));
        }));
        repeatOnThreads(4, () -> {
            Socket server = new Socket(listener.getInetAddress(), listener.getLocalPort());
            repeat(() -> {
                query(server);
                Thread.sleep(cured ? 150 : 1);
            });
        });
    }

    static void load(InputStream file) throws Exception {
        number = file.read(new byte[1]);
    }

    /** A named pipe with a slow writer stands in for a slow disk. */
    static void file() throws Exception {
        new ProcessBuilder("mkfifo", "orders.dat").start().waitFor();
        start("disk", () -> {
            try (OutputStream file = new FileOutputStream("orders.dat")) {
                repeat(() -> {
                    file.write(new byte[cured ? 10 : 1]);
                    Thread.sleep(100);
                });
            }
        });
        InputStream file = new FileInputStream("orders.dat");
        repeat(() -> {
            load(file);
            Thread.sleep(cured ? 50 : 1);
        });
    }

    /** Healthy: pools, a timer and a consumer, which all wait for work nearly all the time. */
    static void service() throws Exception {
        ExecutorService workers = Executors.newFixedThreadPool(8);
        BlockingQueue<Object> results = new ArrayBlockingQueue<>(100);
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        Runnable request = () -> results.add(String.format("%d", System.nanoTime()));
        timer.scheduleAtFixedRate(() -> workers.execute(request), 0, 50, TimeUnit.MILLISECONDS);
        repeatOnThreads(3, () -> sink = results.poll(1, TimeUnit.SECONDS));
    }
}
