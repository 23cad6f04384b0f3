import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Answers "OPERATION COUNT" with the nanoseconds of its own CPU time that one such operation took. */
public final class ProbeCost {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int[] CELLS = new int[1024];
    static volatile Object sink;

    interface Operation {
        void run() throws Exception;
    }

    static int step(int index) {
        return CELLS[index & 1023] ^= index;
    }

    static void steps(int count) {
        for (int i = 0; i < count; i++) {
            step(i);
        }
    }

    private static Map<String, Operation> operations() throws Exception {
        Map<String, Operation> operations = new HashMap<>();
        FileOutputStream file = new FileOutputStream("/dev/null");
        operations.put("Files", () -> file.write(1));

        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocket listener = new ServerSocket(0, 1, loopback);
        Socket near = new Socket(loopback, listener.getLocalPort());
        Socket far = listener.accept();
        near.setTcpNoDelay(true);
        operations.put("Sockets", () -> {
            near.getOutputStream().write(1);
            far.getInputStream().read();
        });

        PreparedStatement query = DriverManager.getConnection("jdbc:h2:mem:")
                .prepareStatement("select x from system_range(1, 10) where x = 3");
        operations.put("Databases", () -> query.executeQuery().close());

        Class<?> type = Class.forName("javax.servlet.Servlet");
        Method service = type.getMethod("service", Class.forName("javax.servlet.ServletRequest"),
                Class.forName("javax.servlet.ServletResponse"));
        Object servlet = Probed.proxy(type, "/");
        Object request = Probed.proxy(Class.forName("javax.servlet.http.HttpServletRequest"), "/cart");
        Object response = Probed.proxy(Class.forName("javax.servlet.http.HttpServletResponse"), "/cart");
        operations.put("Servlets", () -> service.invoke(servlet, request, response));

        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 1);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        URL url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/").toURL();
        operations.put("HttpClient", () -> ((HttpURLConnection) url.openConnection()).getInputStream().close());

        Process ended = new ProcessBuilder("true").start();
        operations.put("Processes", ended::waitFor);
        CountDownLatch open = new CountDownLatch(0);
        operations.put("Sync", open::await);
        operations.put("exceptions", () -> sink = new IllegalStateException());
        return operations;
    }

    public static void main(String[] args) throws Exception {
        Map<String, Operation> operations = operations();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            Operation operation = operations.get(line.split(" ")[0]);
            int count = Integer.parseInt(line.split(" ")[1]);
            long start = THREADS.getCurrentThreadCpuTime();
            if (operation == null) {
                steps(count);
            }
            for (int i = 0; operation != null && i < count; i++) {
                operation.run();
            }
            System.out.println((THREADS.getCurrentThreadCpuTime() - start) / (double) count);
        }
        System.exit(0);
    }
}
