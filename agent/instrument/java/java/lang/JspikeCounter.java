package java.lang;

/** Counts calls. */
public final class JspikeCounter {
    private JspikeCounter() {}
}
