import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** BigHeap SHAPE OBJECTS holds about that many objects until its input ends. SHAPE is list, shop or arrays. */
public class BigHeap {
    static final class Link {
        Link next;
    }

    static final class Account {
        final int[] balances = new int[2];
        Account referrer;
    }

    static Link head;
    static final Map<Integer, Account> ACCOUNTS = new HashMap<>();
    static final List<byte[]> BLOCKS = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        int objects = Integer.parseInt(arguments[1]);
        Random random = new Random(1);
        for (int i = 0; i < objects; i++) {
            if (arguments[0].equals("list")) {
                Link link = new Link();
                link.next = head;
                head = link;
            } else if (arguments[0].equals("arrays")) {
                BLOCKS.add(new byte[4096]);
            } else if (i % 4 == 0) {
                Account account = new Account();
                account.referrer = ACCOUNTS.get(random.nextInt(ACCOUNTS.size() + 1));
                ACCOUNTS.put(ACCOUNTS.size(), account);
            }
        }
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
