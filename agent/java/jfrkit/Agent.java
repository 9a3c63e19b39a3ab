package jfrkit;

import java.nio.ByteBuffer;

/** The way to libjfrkit-agent.so, which finds this class and its members by their names. */
final class Agent {
    /** Of the blocks' layout and of these methods. */
    private static final int VERSION = 1;

    /** The agent's, or 0. An agent that comes later sets it. */
    private static volatile int version;

    static {
        find();
    }

    private Agent() {}

    static boolean isPresent() {
        return version == VERSION;
    }

    /** Like {@link #isPresent}, but looks again, which is slow. */
    static boolean find() {
        try {
            if (version == 0) {
                version = version();
            }
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
        return isPresent();
    }

    private static native int version();

    /** Gives null, or why it failed. Both texts are UTF-8. */
    static native byte[] execute(byte[] command);

    /** The memory of all blocks, or null. */
    static native ByteBuffer blocks();

    /** The number of the calling thread's block, which it is given if it has none; or -1. */
    static native int takeBlock(long threadId, boolean isVirtual);

    /** For a virtual thread. The block of a platform thread is released as it ends. */
    static native void releaseBlock(long threadId);
}
