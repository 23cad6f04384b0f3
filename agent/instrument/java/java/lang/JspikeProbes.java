package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The hooks of all probes. While a probe is off, they cost one load and two branches. */
public final class JspikeProbes {
    /* As in probes.h. */
    static final int DATABASES = 0, SERVLETS = 1, HTTP_CLIENT = 2, FILES = 3, SOCKETS = 4, PROCESSES = 5, SYNC = 6;
    /* As in probe_runtime.h. */
    static final int CALL = 0, OPEN = 1, ACCEPT = 2, CLOSE = 3, READ = 4, READ_BYTE = 5, WRITE = 6, WRITE_BYTE = 7,
            WRITE_ARRAY = 8, WRITE_PART = 9, FORCE = 10, PREPARE = 11, ADD_BATCH = 12, COMMIT = 13, ROLLBACK = 14,
            WAIT = 15, SEND = 16, SEND_ASYNC = 17, OBJECT = 18, NUMBER = 19, NULL = 20;
    static final int KEEP_QUERIES = 2, KEEP_ARGUMENTS = 4, KEEP_VALUES = 8;

    /** For each built-in probe, whether this thread is inside one of its methods. */
    private static final ThreadLocal<boolean[]> INSIDE = new ThreadLocal<>();

    private static volatile long active;
    static volatile int kept;

    /** One call of a hooked method. */
    static final class Call {
        int site;
        Object self;
        Object argument;
        long length;
        boolean[] inside;
        long start;
        long nanos;
        Object result;
        long number;
        Object thrown;

        int probe() {
            return site & 63;
        }

        int action() {
            return site >> 6 & 63;
        }

        /** A null detail stands for the action's name. What was thrown takes the detail's place. */
        void record(String subject, String detail, long value) {
            if (thrown == null) {
                JspikeProbes.record(site, subject, detail, nanos, value, false);
            } else {
                JspikeProbes.record(site, subject, thrown.getClass().getName(), nanos, 0, false);
            }
        }

        /** Records an opening, and watches the resource until {@link #recordClosing}. */
        void recordOpening(Object resource, String subject) {
            if (thrown != null || resource == null) {
                record(subject, null, 0);
            } else {
                JspikeKnown.put(resource, subject, JspikeProbes.record(site, subject, null, nanos, 0, true));
            }
        }

        /** Closing is often repeated, and passed on to what lies underneath, so only the first one counts. */
        void recordClosing() {
            String subject = JspikeKnown.close(self);
            if (subject != null) {
                record(subject, null, 0);
            }
        }
    }

    private JspikeProbes() {}

    static void activate(long probes, int keep) {
        kept = keep;
        active = probes;
    }

    /** A shift takes only the low six bits of the site, which are its probe. */
    @ForceInline
    public static Object enter(int site, Object self, Object argument, long length) {
        return (active & 1L << site) == 0 ? null : begin(site, self, argument, length);
    }

    @ForceInline
    public static void returned(Object result, Object call) {
        if (call != null) {
            end(call, result, 0, null);
        }
    }

    @ForceInline
    public static void returned(long result, Object call) {
        if (call != null) {
            end(call, null, result, null);
        }
    }

    @ForceInline
    public static void threw(Object thrown, Object call) {
        if (call != null) {
            end(call, null, 0, thrown);
        }
    }

    /** In a prepared statement's setters, and only if an option asks for bound values. */
    public static void bound(int site, Object statement, int index, Object value, long number) {
        try {
            if ((active & 1L << site) != 0) {
                JspikeJdbc.bind(statement, index, site >> 6 & 63, value, number);
            }
        } catch (Throwable outOfHeapOrStack) {
            // The statement is recorded without this value.
        }
    }

    /**
     * Of nested calls, such as a pool's statement and the driver's beneath it, only the outermost is an event. That
     * also keeps a hook from seeing its own work. A user's probe needs no such guard: it uses only what it may not
     * hook.
     */
    @DontInline
    private static Object begin(int site, Object self, Object argument, long length) {
        try {
            Call call = new Call();
            call.site = site;
            call.self = self;
            call.argument = argument;
            call.length = length;
            int probe = call.probe();
            int action = call.action();
            if (probe <= SYNC && action != CLOSE && action != PREPARE && action != ADD_BATCH) {
                call.inside = INSIDE.get();
                if (call.inside == null) {
                    INSIDE.set(call.inside = new boolean[SYNC + 1]);
                } else if (call.inside[probe]) {
                    return null;
                }
            }
            call.start = System.nanoTime();
            if (call.inside != null) {
                call.inside[probe] = true;
            }
            return call;
        } catch (Throwable outOfHeapOrStack) {
            return null;
        }
    }

    @DontInline
    private static void end(Object carried, Object result, long number, Object thrown) {
        Call call = (Call) carried;
        try {
            call.nanos = System.nanoTime() - call.start;
            call.result = result;
            call.number = number;
            call.thrown = thrown;
            if ((active & 1L << call.site) != 0) {
                report(call);
            }
        } catch (Throwable failure) {
            // The event is lost, and the application goes on as if there were no probe.
        }
        if (call.inside != null) {
            call.inside[call.site & 63] = false;
        }
    }

    private static void report(Call call) throws Exception {
        switch (call.probe()) {
            case DATABASES:
                JspikeJdbc.report(call);
                break;
            case SERVLETS:
                JspikeHttp.reportServed(call);
                break;
            case HTTP_CLIENT:
                JspikeHttp.reportSent(call);
                break;
            case FILES:
                JspikeIo.reportFile(call);
                break;
            case SOCKETS:
                JspikeIo.reportSocket(call);
                break;
            case PROCESSES:
                JspikeIo.reportProcess(call);
                break;
            case SYNC:
                call.record(call.self instanceof Thread ? "java.lang.Thread" : call.self.getClass().getName(), null, 0);
                break;
            default:
                call.record(describe(call.action(), call.argument, call.length), "", 0);
        }
    }

    /** Never runs the application's own toString, which could do anything. Null if the action brings no value. */
    static String describe(int action, Object value, long number) {
        if (action != OBJECT) {
            return action == NUMBER ? Long.toString(number) : action == NULL ? "null" : null;
        }
        if (value == null || value instanceof String || value instanceof Integer || value instanceof Long
                || value instanceof Boolean || value instanceof Class) {
            return String.valueOf(value);
        }
        return value instanceof Enum ? ((Enum<?>) value).name() : value.getClass().getName();
    }

    /** Returns a ticket for {@link #ended} if something was opened, or 0. */
    static native long record(int site, String subject, String detail, long nanos, long value, boolean opened);

    static native void ended(long ticket, boolean abandoned);

    /** The private field that the site names. */
    static native Object field(int site, Object object);

    static native Object getObject(Object object, String method, String descriptor);

    static native int getInt(Object object, String method);
}
