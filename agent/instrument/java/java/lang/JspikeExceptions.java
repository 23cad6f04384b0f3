package java.lang;

/** The hook at the end of Throwable's constructors. */
public final class JspikeExceptions {
    private static volatile boolean active;

    private JspikeExceptions() {}

    static void activate(boolean on) {
        active = on;
    }

    /** Nothing here constructs an exception: the JVM has its errors for a full heap or stack ready. */
    public static void made(Object exception) {
        if (active) {
            try {
                record(exception.getClass().getName());
            } catch (Throwable outOfHeapOrStack) {
                // This one goes uncounted.
            }
        }
    }

    private static native void record(String type);
}
