package java.lang;

import java.lang.JspikeProbes.Call;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Locale;

/** The Databases probe. Unless an option asks for bound values, they never pass through here. */
final class JspikeJdbc {
    private static final String UNKNOWN = "(prepared before the probe began)";
    private static final String[] VERBS = {"select", "insert", "update", "delete", "merge", "with", "call", "values", "{"};
    private static final String[] HOLDERS = {"sql", "query", "command", "statement", "stmt", "delegate"};
    private static final int SEARCH_DEPTH = 3;
    private static final int MOST_VALUES = 32;
    private static final int LONGEST_VALUE = 60;

    private JspikeJdbc() {}

    static void report(Call call) {
        switch (call.action()) {
            case JspikeProbes.PREPARE:
                if (call.result != null && call.argument != null) {
                    JspikeKnown.put(call.result, (String) call.argument, 0);
                }
                break;
            case JspikeProbes.ADD_BATCH:
                if (call.thrown == null) {
                    JspikeKnown.put(call.self, (String) call.argument, 0);
                }
                break;
            case JspikeProbes.OPEN:
                // A driver answers null for another driver's URL, which may hold a password.
                if (call.result != null || call.thrown != null) {
                    call.recordOpening(call.result, "(connect)");
                }
                break;
            case JspikeProbes.CLOSE:
                JspikeKnown.close(call.self);
                break;
            case JspikeProbes.COMMIT:
                call.record("commit", "commit", 0);
                break;
            case JspikeProbes.ROLLBACK:
                call.record("rollback", "rollback", 0);
                break;
            default:
                reportExecution(call);
        }
    }

    private static String textOf(Object statement) {
        String sql = JspikeKnown.get(statement);
        if (sql == null) {
            sql = search(statement, SEARCH_DEPTH);
            JspikeKnown.put(statement, sql = sql == null ? UNKNOWN : sql, 0);
        }
        return sql;
    }

    static void bind(Object statement, int index, int action, Object value, long number) {
        textOf(statement);
        String[] values = JspikeKnown.values(statement, MOST_VALUES);
        if (values == null || index < 1 || index > MOST_VALUES) {
            return;
        }
        boolean plain = value instanceof Comparable && value.getClass().getName().startsWith("java.");
        String text = plain ? value.toString() : JspikeProbes.describe(action, value, number);
        values[index - 1] = text == null ? "?" : text.substring(0, Math.min(text.length(), LONGEST_VALUE));
    }

    private static String withValues(String event, Object statement) {
        String[] values = (JspikeProbes.kept & JspikeProbes.KEEP_VALUES) == 0 ? null : JspikeKnown.values(statement, 0);
        for (int i = 0; values != null && i < values.length; i++) {
            event = values[i] == null ? event : event + " " + (i + 1) + "=" + values[i];
        }
        return event;
    }

    private static void reportExecution(Call call) {
        String sql = call.argument instanceof String ? (String) call.argument : textOf(call.self);
        if (call.result instanceof int[]) {
            call.record(sql, "batch", ((int[]) call.result).length);
        } else if (call.result instanceof long[]) {
            call.record(sql, "batch", ((long[]) call.result).length);
        } else {
            call.record(sql, withValues("execute", call.self),
                    call.action() == JspikeProbes.WRITE ? Math.max(call.number, 0) : 0);
        }
    }

    /**
     * Pools keep prepared statements for hours, and JDBC has no way to ask for their text; toString would show bound
     * values. So look for it in the fields where drivers keep it.
     */
    private static String search(Object holder, int depth) {
        for (Class<?> type = holder.getClass(); type != null && type.getClassLoader() != null;
                type = type.getSuperclass()) {
            try {
                for (Field field : type.getDeclaredFields()) {
                    String sql = mayHoldText(field) ? searchIn(field.get(holder), depth) : null;
                    if (sql != null) {
                        return sql;
                    }
                }
            } catch (ReflectiveOperationException | LinkageError | RuntimeException closedToUs) {
                return null;
            }
        }
        return null;
    }

    private static boolean mayHoldText(Field field) {
        if (Modifier.isStatic(field.getModifiers()) || field.getType().isPrimitive()) {
            return false;
        }
        String name = field.getName().toLowerCase(Locale.ROOT);
        for (String holder : HOLDERS) {
            if (name.contains(holder)) {
                field.setAccessible(true);
                return true;
            }
        }
        return false;
    }

    private static String searchIn(Object value, int depth) {
        if (!(value instanceof String)) {
            return value == null || depth == 0 ? null : search(value, depth - 1);
        }
        String text = ((String) value).trim();
        for (String verb : VERBS) {
            if (text.regionMatches(true, 0, verb, 0, verb.length())) {
                return text;
            }
        }
        return null;
    }
}
