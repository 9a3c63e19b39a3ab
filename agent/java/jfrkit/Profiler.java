package jfrkit;

import java.nio.charset.StandardCharsets;

/**
 * Controls jfrkit's agent, and labels its samples. Without the agent in the JVM, nothing happens.
 *
 * <pre>{@code
 * try (Profiler.Scope scope = Profiler.label("endpoint", "/checkout")) {
 *     checkOut(cart);
 * }
 * }</pre>
 */
public final class Profiler {
    /** The time during which a label holds. */
    public interface Scope extends AutoCloseable {
        /**
         * Ends this label, and any inside it that are still open. Call it once, on the thread that
         * opened it: the object is used again, and on another thread it does nothing.
         */
        @Override
        void close();
    }

    private static final class NoLabel implements Scope {
        @Override
        public void close() {}
    }

    private static final Scope NO_LABEL = new NoLabel();

    private Profiler() {}

    /**
     * Labels every sample of the calling thread until the scope is closed. Labels nest, and of those
     * with one key the innermost holds.
     *
     * @param key cut to 64 characters; if it is null or empty, there is no label
     * @param value cut to 256 characters; if it is null, there is no label
     * @return the scope, never null
     */
    public static Scope label(String key, String value) {
        if (!Agent.isPresent() || key == null || key.isEmpty() || value == null) {
            return NO_LABEL;
        }
        Block block = Block.ofCurrentThread();
        Scope scope = block == null ? null : block.open(key, value);
        return scope == null ? NO_LABEL : scope;
    }

    /**
     * Tells whether the agent is in this JVM. It may be attached later.
     *
     * @return true if the other methods have an effect
     */
    public static boolean isAvailable() {
        return Agent.find();
    }

    /**
     * Starts a recording.
     *
     * @param options the agent's, such as {@code "event=cpu,alloc,file=app.jfr"}
     * @return false if there is no agent
     * @throws IllegalStateException with the agent's reason, if it refuses
     */
    public static boolean start(String options) {
        return execute("start," + options);
    }

    /**
     * Brings the recording's file up to date. The recording goes on.
     *
     * @return false if there is no agent
     * @throws IllegalStateException with the agent's reason, if it fails
     */
    public static boolean dump() {
        return execute("dump");
    }

    /**
     * Writes a copy of the recording, which goes on.
     *
     * @param options the agent's, such as {@code "last=5m,file=incident.jfr"}
     * @return false if there is no agent
     * @throws IllegalStateException with the agent's reason, if it fails
     */
    public static boolean dump(String options) {
        return execute("dump," + options);
    }

    /**
     * Ends the recording, and finishes its file.
     *
     * @return false if there is no agent
     * @throws IllegalStateException with the agent's reason, if it fails
     */
    public static boolean stop() {
        return execute("stop");
    }

    private static boolean execute(String command) {
        if (!Agent.find()) {
            return false;
        }
        if (command.indexOf('\0') >= 0) {
            throw new IllegalStateException("the options contain a NUL character");
        }
        byte[] failure = Agent.execute(command.getBytes(StandardCharsets.UTF_8));
        if (failure != null) {
            throw new IllegalStateException(new String(failure, StandardCharsets.UTF_8));
        }
        return true;
    }
}
