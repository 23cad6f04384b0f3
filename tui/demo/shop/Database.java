package shop;

import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;

/** Stands in for a JDBC driver. A statement only takes time, and the one without an index takes much. */
final class Database {
    /** Not public, which puts the generated class in this package, as a driver's own would be. */
    interface Session extends Statement {}

    private final Statement statement = (Statement) Proxy.newProxyInstance(Database.class.getClassLoader(),
            new Class<?>[] {Session.class, Statement.class}, (self, method, arguments) -> {
                int usual = arguments[0].toString().contains("LIKE") ? 180 : 2;
                Network.call(usual + ThreadLocalRandom.current().nextInt(usual));
                return true;
            });

    void run(String sql) {
        try {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
