import jspike.api.Controller;
import jspike.api.Span;

/** Profiles itself through jspike-api.jar, and prints what it learns as "NAME value". */
public final class SelfProfiler {
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        Controller controller = new Controller();
        System.out.println("available " + Controller.isAvailable());
        if (args.length > 0) {
            System.in.read();
            System.out.println("available " + Controller.isAvailable());
        }
        try {
            controller.startSampling("sampling_period_ms=2\r\n");
        } catch (IllegalStateException absent) {
            controller.span("unseen").close();
            System.out.println("absent " + absent.getMessage());
            return;
        }
        try (Span outer = controller.span("whole run")) {
            try (Span inner = controller.span("load \"\u00e9\ud83d\ude00\"")) {
                load();
            }
            try (Span inner = controller.span("crunch")) {
                crunch();
            }
        }
        controller.startTracing();
        for (int i = 0; i < 7; i++) {
            spin(1);
        }
        controller.stopCpuProfiling();
        controller.setTriggers("TimerListener delay=1h\n\tPrintMessage message=\"\u00e9\"\\s\ud83d\ude00\n", false);
        System.out.println("triggers " + controller.getTriggers().endsWith("message=\"\u00e9\"\\s\ud83d\ude00\n"));
        try {
            controller.call("startSamplin", null);
        } catch (IllegalArgumentException refusal) {
            System.out.println("refused " + refusal.getMessage());
        }
        System.out.println("status " + controller.getStatus());
        System.out.println("saved " + controller.captureMemorySnapshot());
    }

    private static void load() {
        spin(200);
    }

    private static void crunch() {
        spin(400);
    }

    private static void spin(long millis) {
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            for (int i = 0; i < 10_000; i++) {
                sink += i;
            }
        }
    }
}
