package shop;

import java.lang.reflect.Proxy;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;

/** Stands in for a JDBC driver. A statement only takes time, and the one without an index takes much. */
final class Database {
    /** Not public, which puts the generated class in this package, as a driver's own would be. */
    interface Session extends Statement {}

    private Database() {}

    static Statement connect() {
        Class<?>[] types = {Session.class, Statement.class};
        return (Statement) Proxy.newProxyInstance(Database.class.getClassLoader(), types, (self, method, sql) -> {
            int usual = sql[0].toString().contains("LIKE") ? 180 : 2;
            Network.call(usual + ThreadLocalRandom.current().nextInt(usual));
            return true;
        });
    }
}
