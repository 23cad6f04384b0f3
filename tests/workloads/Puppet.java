import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Prints "ready", then obeys its arguments, then the lines of its input until that ends.
 *
 * <pre>
 * burn MILLIS   uses that much CPU time, and prints "burnt"
 * say TEXT      prints the text
 * warn TEXT     prints the text on stderr
 * env NAME      prints a variable
 * fork MILLIS   runs a second JVM that burns, and prints "joined"
 * exit STATUS
 * </pre>
 */
public final class Puppet {
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (String line : args) {
            obey(line);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            obey(line);
        }
    }

    private static void obey(String line) throws IOException, InterruptedException {
        String[] words = line.split(" ", 2);
        switch (words[0]) {
            case "burn":
                burn(Long.parseLong(words[1]));
                System.out.println("burnt");
                break;
            case "say":
                System.out.println(words[1]);
                break;
            case "warn":
                System.err.println(words[1]);
                break;
            case "env":
                System.out.println(System.getenv(words[1]));
                break;
            case "fork":
                new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                        System.getProperty("java.class.path"), "Puppet", "burn " + words[1], "exit 0")
                        .start().waitFor();
                System.out.println("joined");
                break;
            case "exit":
                System.exit(Integer.parseInt(words[1]));
                break;
            default:
                throw new IllegalArgumentException(line);
        }
    }

    private static void burn(long millis) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            long value = sink;
            for (int i = 0; i < 100_000; i++) {
                value = value * 31 + (value >>> 7) + i;
            }
            sink = value;
        }
    }
}
