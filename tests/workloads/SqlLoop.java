import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Random;

/** Inserts, updates, joins and groups in the database at a JDBC URL, for so many seconds. */
public final class SqlLoop {
    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000L;
        Random random = new Random(1);
        Connection db = DriverManager.getConnection(args[0]);
        Statement statement = db.createStatement();
        statement.execute("create table trip(id int primary key, city varchar(20), rider int, fare decimal(8, 2))");
        statement.execute("create index on trip(rider)");
        PreparedStatement merge = db.prepareStatement("merge into trip key(id) values(?, ?, ?, ?)");
        while (System.nanoTime() < end) {
            for (int i = 0; i < 200; i++) {
                merge.setInt(1, random.nextInt(20_000));
                merge.setString(2, "city" + random.nextInt(50));
                merge.setInt(3, random.nextInt(2000));
                merge.setDouble(4, random.nextDouble() * 80);
                merge.executeUpdate();
            }
            int rider = random.nextInt(1900);
            try (ResultSet rows = statement.executeQuery("select b.city, sum(b.fare) from trip a join trip b on a.rider = b.rider"
                    + " where a.rider between " + rider + " and " + (rider + 20) + " group by b.city order by 2")) {
                while (rows.next()) {
                    rows.getString(2);
                }
            }
        }
        // Ends the process while this thread is still there to be measured.
        System.exit(0);
    }
}
