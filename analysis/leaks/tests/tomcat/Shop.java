package com.acme;

import jakarta.servlet.http.*;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.*;

/** Each request keeps 32 KiB, in the way that its path names. */
public class Shop extends HttpServlet {
    static final int BYTES = 32 << 10;
    static final AtomicLong IDS = new AtomicLong();
    static final ThreadLocal<List<Crumb>> TRAIL = ThreadLocal.withInitial(ArrayList::new);
    static final Map<Long, ByteBuffer> PENDING = new ConcurrentHashMap<>();
    static final List<Cart> CATALOG = new ArrayList<>();
    static final Map<Long, Cart> RECENT = Collections.synchronizedMap(new LinkedHashMap<>() {
        protected boolean removeEldestEntry(Map.Entry<Long, Cart> eldest) { return size() > 100; }
    });

    static class Crumb { byte[] path = new byte[BYTES]; }

    static class Cart {
        List<String> items = new ArrayList<>();
        long[] prices = new long[BYTES / 4 / 8];

        Cart() {
            for (int i = 0; i < 6; i++) items.add("x".repeat(BYTES / 8));
        }
    }

    static class LogHook extends Handler {
        public void publish(LogRecord record) {}
        public void flush() {}
        public void close() {}
    }

    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        switch (request.getPathInfo()) {
            case "/session" -> request.getSession().setAttribute("cart", new Cart());
            case "/trail" -> TRAIL.get().add(new Crumb());
            case "/direct" -> PENDING.put(IDS.incrementAndGet(), ByteBuffer.allocateDirect(BYTES));
            case "/recent" -> RECENT.put(IDS.incrementAndGet(), new Cart());
            case "/catalog" -> {
                if (CATALOG.isEmpty()) Logger.getLogger("").addHandler(new LogHook());
                CATALOG.add(new Cart());
            }
            default -> throw new IOException(request.getPathInfo());
        }
    }
}
