package java.lang;

import java.lang.JspikeProbes.Call;
import java.net.HttpURLConnection;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The Servlets and HttpClient probes. Their types are outside java.base, so getters are called by name. */
final class JspikeHttp {
    private static final String TEXT = "()Ljava/lang/String;";

    /** Records an asynchronous request when its answer comes. */
    private static final class Completion implements BiConsumer<Object, Throwable> {
        private final Call call;
        private final String request;

        Completion(Call call, String request) {
            this.call = call;
            this.request = request;
        }

        @Override
        public void accept(Object response, Throwable thrown) {
            call.nanos = System.nanoTime() - call.start;
            call.thrown = thrown == null || thrown.getCause() == null ? thrown : thrown.getCause();
            call.record(request, status(response, "statusCode"), 0);
        }
    }

    private JspikeHttp() {}

    private static String status(Object response, String getter) {
        return response == null ? "" : Integer.toString(JspikeProbes.getInt(response, getter));
    }

    /** The call's argument is the request, and its `self` the response. */
    static void reportServed(Call call) {
        String request = JspikeProbes.getObject(call.argument, "getMethod", TEXT) + " "
                + JspikeProbes.getObject(call.argument, "getRequestURI", TEXT);
        if ((JspikeProbes.kept & JspikeProbes.KEEP_QUERIES) != 0) {
            Object query = JspikeProbes.getObject(call.argument, "getQueryString", TEXT);
            request = query == null ? request : request + "?" + query;
        }
        call.record(request, status(call.self, "getStatus"), 0);
    }

    static void reportSent(Call call) throws Exception {
        if (call.action() == JspikeProbes.CALL) {
            reportConnection(call, (HttpURLConnection) call.self);
            return;
        }
        String request = JspikeProbes.getObject(call.argument, "method", TEXT) + " "
                + JspikeProbes.getObject(call.argument, "uri", "()Ljava/net/URI;");
        if (call.action() == JspikeProbes.SEND_ASYNC && call.result != null) {
            ((CompletableFuture<?>) call.result).whenComplete(new Completion(call, request));
        } else {
            call.record(request, status(call.result, "statusCode"), 0);
        }
    }

    /** Every getter of the response comes through getInputStream, but only the first one sends the request. */
    private static void reportConnection(Call call, HttpURLConnection connection) throws Exception {
        if (JspikeKnown.get(connection) != null) {
            return;
        }
        JspikeKnown.put(connection, "", 0);
        // An error status arrives as an exception. The connection remembers either outcome, so nothing is sent again.
        boolean answered = call.thrown == null || connection.getErrorStream() != null
                || call.thrown instanceof java.io.FileNotFoundException;
        call.thrown = answered ? null : call.thrown;
        call.record(connection.getRequestMethod() + " " + connection.getURL(),
                answered ? Integer.toString(connection.getResponseCode()) : "", 0);
    }
}
