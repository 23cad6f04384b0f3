import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Scanner;
import java.util.function.IntSupplier;

/** Answers each line of input with what a class loader, or another agent, makes of a class. */
public final class Loaders implements ClassFileTransformer {
    private static volatile String seen = "nothing";

    public static void agentmain(String options, Instrumentation instrumentation) throws Exception {
        instrumentation.addTransformer(new Loaders(), true);
        instrumentation.retransformClasses(Guest.class);
    }

    public static final class Guest implements IntSupplier {
        @Override
        public int getAsInt() {
            return 42;
        }
    }

    /** Passes on only the names that match, and defines Guest itself, without naming it. */
    static final class Strict extends ClassLoader {
        private final String allowed;

        Strict(String allowed) {
            super(null);
            this.allowed = allowed;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.matches(allowed)) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        int runGuest() throws Exception {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream in = Loaders.class.getResourceAsStream("Loaders$Guest.class")) {
                for (int next; (next = in.read()) >= 0; ) {
                    bytes.write(next);
                }
            }
            Class<?> guest = defineClass(null, bytes.toByteArray(), 0, bytes.size());
            return ((IntSupplier) guest.getConstructor().newInstance()).getAsInt();
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain,
                            byte[] bytes) {
        if ("Loaders$Guest".equals(name)) {
            seen = new String(bytes, StandardCharsets.ISO_8859_1).contains("Jspike") ? "hooks" : "original";
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new Guest().getAsInt());
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); ) {
            String line = in.nextLine();
            System.out.println(line.equals("seen") ? seen : new Strict(line).runGuest());
        }
    }
}
