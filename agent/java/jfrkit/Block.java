package jfrkit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The open labels of one thread, in native memory that the agent reads at each sample. The layout is
 * that of agent/labels/blocks.h. Copies of this class in other loaders share that memory, so what it
 * says counts, and not what this object remembers.
 */
final class Block {
    private static final int COUNT = 1 << 16;
    private static final int BYTES = 2048;
    private static final int LENGTH_AT = 8;
    private static final int TEXT_AT = 10;
    private static final int MAX_LENGTH = (BYTES - TEXT_AT) / 2;
    private static final char OVERFLOWED = 0xffff;

    private static final int MAX_KEY = 64;
    private static final int MAX_VALUE = 256;

    private static final ByteBuffer MEMORY = mapMemory();
    private static final Block[] BLOCKS = new Block[COUNT];
    private static final Class<?> VIRTUAL_THREAD = findVirtualThread();

    /** Holds no class of ours, so a pooled thread does not keep this loader alive. */
    private static final ThreadLocal<Integer> NUMBER = new ThreadLocal<>();

    private final int address;
    private final CharBuffer text;
    private final char[] label = new char[2 + MAX_KEY + MAX_VALUE];

    /** Its ordered stores keep the compiler from moving the plain ones around them. */
    private final AtomicInteger fence = new AtomicInteger();

    private Open[] scopes = new Open[0];
    private int depth;

    private Block(int number) {
        address = number * BYTES;
        ByteBuffer own = MEMORY.duplicate();
        own.limit(address + BYTES).position(address + TEXT_AT);
        text = own.slice().order(ByteOrder.nativeOrder()).asCharBuffer();
    }

    private static ByteBuffer mapMemory() {
        ByteBuffer memory = Agent.blocks();
        return memory == null ? null : memory.order(ByteOrder.nativeOrder());
    }

    private static Class<?> findVirtualThread() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException | SecurityException none) {
            return null;
        }
    }

    /** Null if there is none to be had. */
    static Block ofCurrentThread() {
        int number = MEMORY == null ? -1 : numberOf(Thread.currentThread());
        if (number < 0) {
            return null;
        }
        Block block = BLOCKS[number];
        return block != null ? block : (BLOCKS[number] = new Block(number));
    }

    private static int numberOf(Thread thread) {
        if (thread.getClass() == VIRTUAL_THREAD) {
            return Agent.takeBlock(thread.getId(), true);
        }
        Integer known = NUMBER.get();
        if (known != null) {
            return known;
        }
        int number = Agent.takeBlock(thread.getId(), false);
        if (number >= 0) {
            NUMBER.set(number);
        }
        return number;
    }

    /** Null inside a label that did not fit. */
    Profiler.Scope open(String key, String value) {
        int start = length();
        if (start == OVERFLOWED) {
            return null;
        }
        Open scope = nextScope(start);
        int keyLength = copy(key, MAX_KEY, 2);
        int valueLength = copy(value, MAX_VALUE, 2 + keyLength);
        int size = 2 + keyLength + valueLength;
        if (start + size > MAX_LENGTH) {
            setLength(OVERFLOWED);
            return scope;
        }
        label[0] = (char) keyLength;
        label[1] = (char) valueLength;
        text.position(start);
        text.put(label, 0, size);
        setLength(start + size);
        return scope;
    }

    private Open nextScope(int start) {
        while (depth > 0 && scopes[depth - 1].start >= start) {
            depth--;
        }
        if (depth == scopes.length) {
            Open[] more = Arrays.copyOf(scopes, depth + 1);
            more[depth] = new Open(depth);
            scopes = more;
        }
        Open scope = scopes[depth++];
        scope.start = start;
        return scope;
    }

    /** Gives the length. A text that is cut ends in an ellipsis. */
    private int copy(String from, int maxLength, int at) {
        int length = from.length();
        if (length <= maxLength) {
            from.getChars(0, length, label, at);
            return length;
        }
        length = maxLength - (Character.isHighSurrogate(from.charAt(maxLength - 2)) ? 2 : 1);
        from.getChars(0, length, label, at);
        label[at + length] = '\u2026';
        return length + 1;
    }

    private int length() {
        return MEMORY.getChar(address + LENGTH_AT);
    }

    /** A signal may come between any two instructions, and must find the text before the length. */
    private void setLength(int length) {
        fence.lazySet(0);
        MEMORY.putChar(address + LENGTH_AT, (char) length);
        fence.lazySet(0);
    }

    /** There is one for each depth, which is used again and again. */
    private final class Open implements Profiler.Scope {
        private final int index;
        int start;

        Open(int index) {
            this.index = index;
        }

        @Override
        public void close() {
            Thread thread = Thread.currentThread();
            if (MEMORY.getLong(address) != thread.getId() || index >= depth || start >= length()) {
                return;
            }
            depth = index;
            setLength(start);
            if (start == 0 && thread.getClass() == VIRTUAL_THREAD) {
                Agent.releaseBlock(thread.getId());
            }
        }
    }
}
