package jspike.api;

import java.util.Objects;

/**
 * A named stretch of time, which the screen offers as a ready-made range. It is recorded when it is closed,
 * which any thread may do. Without the agent it does nothing.
 */
public final class Span implements AutoCloseable {
    private final String name;
    private long start;

    Span(String name) {
        this.name = Objects.requireNonNull(name, "name");
        start = Agent.time();
    }

    /** Ends the span. Later calls do nothing. */
    @Override
    public void close() {
        long from = start;
        start = -1;
        long end = from < 0 ? -1 : Agent.time();
        if (end >= 0) {
            Agent.span(name, from, end);
        }
    }
}
