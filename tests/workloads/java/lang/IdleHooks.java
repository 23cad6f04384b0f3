package java.lang;

/** What classes call that tests have rewritten outside the JVM. */
public final class IdleHooks {
    public static long entries;

    public static Object enter(int site, Object self, Object first, long second) {
        entries++;
        return self;
    }

    public static void see(Object top, Object carried, Object other, long number) {}

    public static void see(long result, long carried, Object self) {}

    public static void caught(Throwable exception) {}

    public static long cross(long carried) {
        return carried + 1;
    }
}
