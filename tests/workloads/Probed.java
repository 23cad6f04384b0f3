import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Prints "ready". Each line of input names one of its methods and perhaps an argument; it prints the result. */
public final class Probed {
    private static final String LOOPBACK = "127.0.0.1";
    private static final List<Object> KEPT = new ArrayList<>();
    private static Connection connection;
    private static PreparedStatement early;
    static volatile Object sink;

    static final class Refusal extends IllegalStateException {
        Refusal() {
            this("no");
        }

        Refusal(String message) {
            super(message);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = (line + " ").split(" ", 2);
            System.out.println(Probed.class.getDeclaredMethod(words[0], String.class).invoke(null, words[1].trim()));
        }
    }

    static Object files(String path) throws IOException {
        try (FileOutputStream out = new FileOutputStream(path)) {
            out.write(new byte[100]);
            out.write(new byte[100], 10, 20);
            out.write(7);
        }
        try (FileInputStream in = new FileInputStream(path)) {
            in.read();
            in.read(new byte[500]);
        }
        try (RandomAccessFile file = new RandomAccessFile(path + ".random", "rw")) {
            file.write(new byte[9]);
        }
        Files.write(Paths.get(path + ".nio"), new byte[300]);
        try (InputStream absent = new FileInputStream(path + ".absent")) {
            return "found";
        } catch (IOException expected) {
            return Files.readAllBytes(Paths.get(path + ".nio")).length;
        }
    }

    static Object flood(String count) throws Exception {
        return inThreads(4, () -> {
            try (FileOutputStream out = new FileOutputStream("/dev/null")) {
                for (int i = Integer.parseInt(count) / 4; i > 0; i--) {
                    out.write(1);
                }
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    static Object hoard(String path) throws IOException {
        for (int i = 0; i < 25; i++) {
            KEPT.add(new FileOutputStream(path + i));
        }
        return "done";
    }

    static Object abandon(String path) throws IOException {
        sink = new FileOutputStream(path);
        sink = null;
        System.gc();
        return "done";
    }

    static Object sockets(String unused) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK));
                Socket client = new Socket(LOOPBACK, server.getLocalPort());
                Socket accepted = server.accept()) {
            client.getOutputStream().write(new byte[40]);
            accepted.getInputStream().read(new byte[40]);
            return server.getLocalPort();
        }
    }

    static Object channels(String unused) throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel accepted = server.accept()) {
            client.write(ByteBuffer.allocate(40));
            accepted.read(ByteBuffer.allocate(40));
            return server.socket().getLocalPort();
        }
    }

    static Object metaspace(String unused) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getUsed()).sum();
    }

    static Object spawn(String unused) throws Exception {
        return new ProcessBuilder("sh", "-c", "exit 3", "classified").start().waitFor();
    }

    static Object await(String unused) throws InterruptedException {
        return new CountDownLatch(1).await(30, TimeUnit.MILLISECONDS);
    }

    static Object virtual(String count) throws Exception {
        ExecutorService threads =
                (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = Integer.parseInt(count); i > 0; i--) {
            threads.submit(() -> await(""));
        }
        threads.shutdown();
        return threads.awaitTermination(1, TimeUnit.MINUTES) ? "done" : "late";
    }

    static Object fetch(String unused) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 1);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(exchange.getRequestURI().getPath().equals("/absent") ? 404 : 200, -1);
            exchange.close();
        });
        server.start();
        try {
            String place = "127.0.0.1:" + server.getAddress().getPort();
            for (String path : new String[] {"/old", "/absent"}) {
                URI uri = URI.create("http://me:classified@" + place + path + "?key=classified");
                HttpURLConnection request = (HttpURLConnection) uri.toURL().openConnection();
                request.getResponseCode();
                request.getHeaderFields();
            }
            if (!System.getProperty("java.version").startsWith("1.8")) {
                send("send", "http://" + place + "/new?key=classified");
                ((Future<?>) send("sendAsync", "http://" + place + "/async?key=classified")).get();
            }
            return place;
        } finally {
            server.stop(0);
        }
    }

    private static Class<?> http(String name) throws ClassNotFoundException {
        return Class.forName("java.net.http." + name);
    }

    private static Object send(String how, String url) throws Exception {
        Object builder = http("HttpRequest").getMethod("newBuilder", URI.class).invoke(null, URI.create(url));
        Method send = http("HttpClient").getMethod(how, http("HttpRequest"), http("HttpResponse$BodyHandler"));
        return send.invoke(http("HttpClient").getMethod("newHttpClient").invoke(null),
                http("HttpRequest$Builder").getMethod("build").invoke(builder),
                http("HttpResponse$BodyHandlers").getMethod("discarding").invoke(null));
    }

    /** Needs javax.servlet on the class path. The servlet, its request and its response are proxies. */
    static Object serve(String uri) throws Exception {
        Class<?> servlet = Class.forName("javax.servlet.Servlet");
        Object request = proxy(Class.forName("javax.servlet.http.HttpServletRequest"), uri);
        Object response = proxy(Class.forName("javax.servlet.http.HttpServletResponse"), uri);
        servlet.getMethod("service", Class.forName("javax.servlet.ServletRequest"),
                Class.forName("javax.servlet.ServletResponse")).invoke(proxy(servlet, uri), request, response);
        return "done";
    }

    static Object proxy(Class<?> type, String uri) {
        return java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type},
                (self, method, arguments) -> method.getName().equals("getStatus") ? (Object) 201
                        : method.getName().equals("getMethod") ? "PUT" : uri);
    }

    static Object connect(String url) throws SQLException {
        connection = DriverManager.getConnection(url, "SA", "");
        try (Statement statement = connection.createStatement()) {
            statement.execute("create table person(id int, name varchar(40))");
        }
        early = connection.prepareStatement("select id from person where name = ? and id < 777");
        return "done";
    }

    static Object query(String secret) throws SQLException {
        try (Statement statement = connection.createStatement();
                PreparedStatement insert = connection.prepareStatement("insert into person values (?, ?)")) {
            for (int i = 0; i < 3; i++) {
                statement.executeUpdate("insert into person (id, name) values (" + i + ", '" + secret + "')");
                insert.setInt(1, i);
                insert.setString(2, secret);
                insert.addBatch();
            }
            insert.executeBatch();
            early.setString(1, secret);
            early.executeQuery().close();
            statement.execute("select nothing from nowhere");
            return "ran";
        } catch (SQLException expected) {
            return "done";
        }
    }

    static int descend(String label, int depth) {
        if (depth == 0) {
            throw new IllegalArgumentException();
        }
        return descend(label, depth - 1) + 1;
    }

    /** Five calls of descend, which all throw. */
    static Object recurse(String label) {
        try {
            return descend(label, 4);
        } catch (IllegalArgumentException expected) {
            return "thrown";
        }
    }

    static Object refuse(String count) throws InterruptedException {
        return inThreads(4, () -> {
            for (int i = Integer.parseInt(count) / 4; i > 0; i--) {
                if (i % 4 == 0) {
                    refuseSeldom();
                } else {
                    refuseOften();
                }
            }
        });
    }

    static void refuseSeldom() {
        sink = new Refusal();
    }

    static void refuseOften() {
        sink = new Refusal();
    }

    /** Returns how many of the exceptions were preallocated. */
    static Object trip(String count) {
        int preallocated = 0;
        for (int i = Integer.parseInt(count); i > 0; i--) {
            preallocated += lengthFails(null);
        }
        return preallocated;
    }

    static int lengthFails(String text) {
        try {
            return text.length();
        } catch (NullPointerException e) {
            return e.getStackTrace().length == 0 ? 1 : 0;
        }
    }

    private static Object inThreads(int count, Runnable work) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = new Thread(work, "worker-" + i);
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return "done";
    }
}
