import java.io.*;
import java.nio.file.Paths;
import java.util.*;
import jdk.jfr.consumer.*;

/** Prints each event as the JDK's parser reads it: tab-separated NAME=VALUE, the stack root first. */
public class Events {
    static final Map<RecordedStackTrace, String> STACKS = new IdentityHashMap<>();

    static String stack(RecordedStackTrace trace) {
        List<String> frames = new ArrayList<>();
        for (RecordedFrame frame : trace.getFrames()) {
            RecordedMethod method = frame.getMethod();
            String owner = method.getDescriptor().equals("()L;") ? "" : method.getType().getName() + ".";
            frames.add(owner + method.getName() + "|" + frame.getLineNumber() + "|" + frame.getType());
        }
        if (trace.isTruncated()) frames.add("[truncated]|0|Native");
        Collections.reverse(frames);
        return String.join(";", frames);
    }

    static String text(Object value) {
        if (value instanceof RecordedStackTrace) return STACKS.computeIfAbsent((RecordedStackTrace) value, Events::stack);
        if (value instanceof RecordedClass) return ((RecordedClass) value).getName();
        if (value instanceof RecordedThread) {
            RecordedThread thread = (RecordedThread) value;
            return thread.getJavaName() != null ? thread.getJavaName() : thread.getOSName();
        }
        return value == null || value instanceof RecordedObject ? "" : value.toString();
    }

    public static void main(String[] args) throws IOException {
        try (RecordingFile file = new RecordingFile(Paths.get(args[0]));
                PrintStream out = new PrintStream(new BufferedOutputStream(System.out, 1 << 16), false, "UTF-8")) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                StringBuilder line = new StringBuilder("type=" + event.getEventType().getName());
                event.getFields().forEach(field -> {
                    String name = field.getName();
                    Object value = name.equals("duration") ? event.getDuration().toNanos() : event.getValue(name);
                    line.append('\t').append(name.endsWith("Thread") ? "thread" : name).append('=').append(text(value));
                    if (value instanceof RecordedThread) line.append("\tjavaThreadId=").append(((RecordedThread) value).getJavaThreadId());
                });
                out.println(line);
            }
        }
    }
}
