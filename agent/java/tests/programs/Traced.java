import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import jfrkit.Profiler;

/** Works in a span, in its child, and on a thread that is handed the context, with the manual's hook. */
public class Traced {
    static Scope enter(String spanId) {
        String traceId = "0af7651916cd43dd8448eb211c80319c";
        return Span.wrap(SpanContext.create(traceId, spanId, TraceFlags.getSampled(), TraceState.getDefault()))
                .makeCurrent();
    }

    static void parent() {
        Native.spinFor(20);
    }

    static void child() {
        Native.spinFor(20);
    }

    static void handedOver() {
        Native.spinFor(20);
    }

    static void outside() {
        Native.spinFor(20);
    }

    public static void main(String[] args) throws Exception {
        TraceLabels.install();
        Profiler.start("event=cpu,interval=1ms,file=out.jfr");
        try (Scope outer = enter("00000000000000a1")) {
            try (Scope inner = enter("00000000000000b2")) {
                child();
                Native.inThread("other", Context.current().wrap(Traced::handedOver));
            }
            parent();
        }
        outside();
        Profiler.stop();
    }
}
