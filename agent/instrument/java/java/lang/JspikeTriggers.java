package java.lang;

/**
 * The hooks of triggers on a method's call. A call's values travel in arrays, as any constructor might itself
 * be watched.
 */
public final class JspikeTriggers {
    private static final int ENTER = 0;
    private static final int RETURN = 1;
    private static final int EXCEPTION = 2;

    private JspikeTriggers() {}

    private static native long begin(int trigger);

    private static native boolean reach(Object[] call, int phase, Object outcome, long number);

    public static Object enter(int trigger, Object self, Object a0, Object a1, Object a2, Object a3, Object a4,
            Object a5, long n0, long n1, long n2, long n3, long n4, long n5) {
        try {
            long method = begin(trigger);
            if (method == 0) {
                return null;
            }
            Object[] call = {a0, a1, a2, a3, a4, a5, self, new long[] {n0, n1, n2, n3, n4, n5, method, trigger}};
            return reach(call, ENTER, null, 0) ? call : null;
        } catch (VirtualMachineError outOfStackOrHeap) {
            return null;
        }
    }

    public static void returned(Object result, Object call) {
        leave(call, RETURN, result, 0);
    }

    public static void returned(long result, Object call) {
        leave(call, RETURN, null, result);
    }

    public static void threw(Object exception, Object call) {
        leave(call, EXCEPTION, exception, 0);
    }

    private static void leave(Object call, int phase, Object outcome, long number) {
        try {
            if (call != null) {
                reach((Object[]) call, phase, outcome, number);
            }
        } catch (VirtualMachineError outOfStack) {
            // The method's own outcome must reach its caller.
        }
    }
}
