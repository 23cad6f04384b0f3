package jspike.api;

import java.nio.charset.StandardCharsets;

/** The way into the agent. The JVM finds {@code bind} in the agent's library, and that binds the rest. */
final class Agent {
    private static final long RETRY_NANOS = 1_000_000_000L;

    private static volatile boolean bound;
    private static volatile long nextTry = System.nanoTime();

    private Agent() {}

    private static native void bind();

    private static native long now();

    static native void span(String name, long start, long end);

    private static native byte[] run(String command, byte[] parameters, String field, int[] status);

    static boolean tryToBind() {
        if (!bound) {
            try {
                bind();
                bound = true;
            } catch (UnsatisfiedLinkError notLoaded) {
                nextTry = System.nanoTime() + RETRY_NANOS;
            }
        }
        return bound;
    }

    /** The recording's time, or -1 if there is none. A failed look-up is slow, so it is seldom repeated. */
    static long time() {
        return bound || (System.nanoTime() - nextTry >= 0 && tryToBind()) ? now() : -1;
    }

    /** Returns one field of the answer as text, or with a null field, all of it as JSON. */
    static String call(String command, String parameters, String field) {
        if (!tryToBind()) {
            throw new IllegalStateException(
                    "the jspike agent is not in this JVM; start it with -agentpath or `jspike run`");
        }
        int[] status = new int[1];
        byte[] bytes = run(command, parameters.getBytes(StandardCharsets.UTF_8), field, status);
        String answer = new String(bytes, StandardCharsets.UTF_8);
        if (status[0] >= 500) {
            throw new IllegalStateException(answer);
        }
        if (status[0] >= 400) {
            throw new IllegalArgumentException(answer);
        }
        return answer;
    }
}
