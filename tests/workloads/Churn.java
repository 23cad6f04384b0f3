import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/**
 * For so many seconds, loads a class, runs it until it is compiled, upsets the compiled code, and has it unloaded.
 * The classes are all alike, so each may take the last one's very addresses. Class Churn$GenN only ever runs below
 * the method viaK for which K is N modulo 4: a stack that says otherwise has a wrong name in it.
 */
public final class Churn {
    private static final String TEMPLATE = "Churn$Gen0000000";
    private static volatile long sink;

    public static final class Gen0000000 implements LongUnaryOperator {
        @Override
        public long applyAsLong(long value) {
            for (int i = 0; i < 200; i++) {
                value = inner(value, i);
            }
            return value;
        }

        private static long inner(long value, int i) {
            // Taken only after compilation, where it is a trap.
            return value == -1 && i == 0 ? Long.toString(value).hashCode() : value * 31 + (value >>> 7) & Long.MAX_VALUE;
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Churn.class.getResourceAsStream(TEMPLATE + ".class")) {
            for (int next; (next = in.read()) >= 0; ) {
                bytes.write(next);
            }
        }
        String template = bytes.toString("ISO-8859-1");
        System.out.println("ready");
        long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        int number = 1;
        for (; System.nanoTime() < end; number++) {
            runOnce(template, number);
            if (number % 3 == 0) {
                System.gc();
            }
        }
        System.out.println("classes " + number);
    }

    private static void runOnce(String template, int number) throws Exception {
        String name = String.format("Churn$Gen%07d", number);
        byte[] code = template.replace(TEMPLATE, name).getBytes(StandardCharsets.ISO_8859_1);
        LongUnaryOperator work = (LongUnaryOperator) new Loader().define(name, code).getConstructor().newInstance();
        sink = number % 4 == 0 ? via0(work) : number % 4 == 1 ? via1(work) : number % 4 == 2 ? via2(work) : via3(work);
    }

    private static long via0(LongUnaryOperator work) {
        return exercise(work);
    }

    private static long via1(LongUnaryOperator work) {
        return exercise(work);
    }

    private static long via2(LongUnaryOperator work) {
        return exercise(work);
    }

    private static long via3(LongUnaryOperator work) {
        return exercise(work);
    }

    private static long exercise(LongUnaryOperator work) {
        long value = 1;
        for (int i = 0; i < 12_000; i++) {
            value += work.applyAsLong(i == 10_000 ? -1 : i);
        }
        return value;
    }
}
