package java.lang;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;

/** The subjects of the application's statements, sockets and the like: by identity, and keeping none alive. */
final class JspikeKnown {
    private static final int LIMIT = 100_000;
    private static final ConcurrentHashMap<Object, Entry> ENTRIES = new ConcurrentHashMap<>();
    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();

    private static final class Entry extends WeakReference<Object> {
        final int hash;
        final String subject;
        final long ticket;
        String[] values;

        Entry(Object object, String subject, long ticket) {
            super(object, COLLECTED);
            hash = System.identityHashCode(object);
            this.subject = subject;
            this.ticket = ticket;
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    /** Finds the entry of an object. */
    private static final class Query {
        final Object object;

        Query(Object object) {
            this.object = object;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(object);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Entry && ((Entry) other).get() == object;
        }
    }

    private JspikeKnown() {}

    static String get(Object object) {
        Entry entry = ENTRIES.get(new Query(object));
        return entry == null ? null : entry.subject;
    }

    /** A statement's bound values, by their number less one. Null if it has none and `size` is 0. */
    static String[] values(Object statement, int size) {
        Entry entry = ENTRIES.get(new Query(statement));
        if (entry != null && entry.values == null && size > 0) {
            entry.values = new String[size];
        }
        return entry == null ? null : entry.values;
    }

    /** The ticket is 0 unless the object should be closed one day. */
    static void put(Object object, String subject, long ticket) {
        sweep();
        close(object);
        if (ENTRIES.size() < LIMIT) {
            Entry entry = new Entry(object, subject, ticket);
            ENTRIES.put(entry, entry);
        } else {
            JspikeProbes.ended(ticket, false);
        }
    }

    /** Forgets the object, and returns its subject, or null. */
    static String close(Object object) {
        Entry entry = ENTRIES.remove(new Query(object));
        if (entry == null) {
            return null;
        }
        entry.clear();
        if (entry.ticket != 0) {
            JspikeProbes.ended(entry.ticket, false);
        }
        return entry.subject;
    }

    /** A few at a time, so that no one call pays for a whole collection's garbage. */
    private static void sweep() {
        Entry entry;
        for (int left = 64; left > 0 && (entry = (Entry) COLLECTED.poll()) != null; left--) {
            if (ENTRIES.remove(entry) != null && entry.ticket != 0) {
                JspikeProbes.ended(entry.ticket, true);
            }
        }
    }
}
