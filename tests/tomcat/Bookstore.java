import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.h2.jdbcx.JdbcConnectionPool;

/** Tomcat and H2 on loopback. Prints "port N", and serves until its input ends. */
public final class Bookstore extends HttpServlet {
    private static final int BOOKS = 5000;

    private final JdbcConnectionPool pool = JdbcConnectionPool.create("jdbc:h2:mem:books;DB_CLOSE_DELAY=-1", "", "");

    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        Bookstore store = new Bookstore();
        store.fill();

        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "store", store).addMapping("/*");
        tomcat.start();
        System.out.println("port " + tomcat.getConnector().getLocalPort());
        while (System.in.read() >= 0) {
            // Only the end of the input means anything.
        }
        System.exit(0);
    }

    private void fill() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("create table book(id int primary key, title varchar, shelf int, sold int) as "
                    + "select x, 'Volume ' || x || ' of ' || mod(x * 7919, 1000), mod(x, 50), 0 "
                    + "from system_range(1, " + BOOKS + ")");
            statement.execute("create alias pause for 'Bookstore.pause'");
        }
    }

    /** /search, /shelves, /buy and /audit, each with a parameter n. Every good answer ends in "ok". */
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        int n = Integer.parseInt(request.getParameter("n"));
        response.setContentType("text/plain");
        PrintWriter out = response.getWriter();
        try (Connection connection = pool.getConnection()) {
            switch (request.getPathInfo()) {
                case "/search":
                    list(connection, "select title, sold from book where title like ? order by title limit 20",
                            "% of " + n % 100 + "%", out);
                    break;
                case "/shelves":
                    list(connection, "select shelf, sum(sold) from book where id > ? group by shelf", n % BOOKS, out);
                    break;
                case "/buy":
                    buy(connection, 1 + n % BOOKS);
                    break;
                case "/audit":
                    audit(connection, n);
                    break;
                default:
                    response.sendError(HttpServletResponse.SC_NOT_FOUND);
                    return;
            }
        } catch (SQLException e) {
            throw new ServletException(e);
        }
        out.print("ok");
    }

    private static void list(Connection connection, String query, Object value, PrintWriter out) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            statement.setObject(1, value);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    out.println(rows.getString(1) + "\t" + rows.getLong(2));
                }
            }
        }
    }

    /** The one slow statement. */
    private static void audit(Connection connection, int n) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("select pause(?) from book where id = 1")) {
            statement.setInt(1, n);
            statement.executeQuery().close();
        }
    }

    public static int pause(int n) throws InterruptedException {
        Thread.sleep(1500);
        return n;
    }

    private static void buy(Connection connection, int id) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("update book set sold = sold + 1 where id = ?")) {
            statement.setInt(1, id);
            statement.executeUpdate();
        }
    }
}
