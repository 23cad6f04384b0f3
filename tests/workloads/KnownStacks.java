import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/**
 * Reaches one point by several routes, again and again, so that they are interpreted at first and then compiled and
 * inlined. Prints each "stack" that the JVM itself saw there, then waits at that point and prints "resting".
 */
public final class KnownStacks {
    private static final Set<String> SEEN = new TreeSet<>();
    private static final Object LOCK = new Object();
    private static volatile boolean rest;
    private static int visits;

    interface Route {
        int take(int value) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Method reflected = KnownStacks.class.getDeclaredMethod("outer", int.class);
        IntUnaryOperator composed = ((IntUnaryOperator) KnownStacks::outer).andThen(value -> value + 1);
        Route[] routes = {
            KnownStacks::outer,
            value -> recurse(5, value),
            value -> (Integer) reflected.invoke(null, value),
            composed::applyAsInt,
            value -> Arrays.stream(new int[] {value}).map(KnownStacks::locked).sum(),
        };
        // By CPU time, so that a busy machine gives as many samples as an idle one.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + Long.parseLong(args[0]) * 1_000_000;
        for (int round = 0; ; round++) {
            rest = round % (100 * routes.length) == 1 && threads.getCurrentThreadCpuTime() > end;
            routes[round % routes.length].take(round);
        }
    }

    private static int recurse(int depth, int value) {
        if (depth == 0) {
            return outer(value);
        }
        return recurse(depth - 1, value) + 1;
    }

    private static int locked(int value) {
        synchronized (LOCK) {
            return outer(value);
        }
    }

    static int outer(int value) {
        return middle(value + 1) + 1;
    }

    private static int middle(int value) {
        return point(value * 3) - 1;
    }

    private static int point(int value) {
        return look() + spin(value);
    }

    private static int look() {
        // Often enough that compiled code keeps this path, and every time while reflection may still change its route.
        if (visits++ < 200 || visits % 101 == 0 || rest) {
            StackTraceElement[] stack = new Throwable().getStackTrace();
            StringBuilder text = new StringBuilder();
            for (int i = stack.length - 1; i > 0; i--) {
                text.append(stack[i].getClassName().replaceAll("/.*", "")).append('.').append(stack[i].getMethodName());
                // JDK 8 makes up lines of a million and more for hidden frames.
                int line = stack[i].getLineNumber();
                text.append(line > 0 && line < 1_000_000 ? ":" + line : "").append(i > 1 ? ";" : "");
            }
            if (SEEN.add(text.toString())) {
                System.out.println("stack " + text);
            }
            if (rest) {
                System.out.println("resting " + text);
            }
            while (rest) {
                LockSupport.park();
            }
        }
        return 0;
    }

    private static int spin(int value) {
        for (int i = 0; i < 3000; i++) {
            value = value * 31 + (value >>> 7);
        }
        return value;
    }
}
