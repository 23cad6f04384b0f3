import java.util.Arrays;
import javax.tools.ToolProvider;

/** Runs javac so many times in one JVM, with the arguments that follow, and prints "millis N". */
public final class CompileLoop {
    public static void main(String[] args) {
        long start = System.nanoTime();
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, Arrays.copyOfRange(args, 1, args.length));
            if (status != 0) {
                System.exit(status);
            }
        }
        System.out.println("millis " + (System.nanoTime() - start) / 1_000_000);
        // Ends the process while this thread is still there to be measured.
        System.exit(0);
    }
}
