package java.lang;

import java.io.IOException;
import java.lang.JspikeProbes.Call;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;

/** The Files, Sockets and Processes probes. */
final class JspikeIo {
    private static final int FIRST_EPHEMERAL_PORT = 32768;

    private JspikeIo() {}

    private static long bytes(Call call) {
        switch (call.action()) {
            case JspikeProbes.READ_BYTE:
                return call.number < 0 ? 0 : 1;
            case JspikeProbes.WRITE_BYTE:
                return 1;
            case JspikeProbes.WRITE_ARRAY:
                return call.argument == null ? 0 : ((byte[]) call.argument).length;
            case JspikeProbes.WRITE_PART:
                return call.length;
            default:
                return Math.max(call.number, 0);
        }
    }

    static void reportFile(Call call) {
        if (call.action() == JspikeProbes.OPEN) {
            call.recordOpening(call.argument instanceof String ? call.self : call.result, call.argument.toString());
        } else if (call.action() == JspikeProbes.CLOSE) {
            call.recordClosing();
        } else {
            // The standard streams and pipes have no path.
            String path = (String) JspikeProbes.field(call.site, call.self);
            if (path != null) {
                call.record(path, null, bytes(call));
            }
        }
    }

    static void reportSocket(Call call) throws IOException {
        if (call.action() == JspikeProbes.OPEN) {
            call.recordOpening(call.self, name((SocketAddress) call.argument));
        } else if (call.action() == JspikeProbes.CLOSE) {
            call.recordClosing();
        } else if (call.action() == JspikeProbes.ACCEPT) {
            if (call.result != null) {
                call.nanos = 0; // waiting for a caller is idleness
                call.recordOpening(call.result, peer(call.result, true));
            }
        } else {
            Object socket = call.site >> 12 == 0 ? call.self : JspikeProbes.field(call.site, call.self);
            String peer = socket == null ? null : JspikeKnown.get(socket);
            if (peer == null && socket != null && (peer = peer(socket, false)) != null) {
                JspikeKnown.put(socket, peer, 0);
            }
            if (peer != null) {
                call.record(peer, null, bytes(call));
            }
        }
    }

    /** Never asks a name server. */
    private static String name(SocketAddress address) {
        if (!(address instanceof InetSocketAddress)) {
            return String.valueOf(address);
        }
        String host = ((InetSocketAddress) address).getHostString();
        return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + ((InetSocketAddress) address).getPort();
    }

    /**
     * A caller's own port differs each time, so an accepted socket goes by the caller's host and our port. Of one that
     * is older than the probe, the ports tell which side accepted. Null for a closed channel.
     */
    private static String peer(Object socket, boolean accepted) throws IOException {
        SocketAddress remote;
        SocketAddress local;
        if (socket instanceof Socket) {
            remote = ((Socket) socket).getRemoteSocketAddress();
            local = ((Socket) socket).getLocalSocketAddress();
        } else if (((SocketChannel) socket).isOpen()) {
            remote = ((SocketChannel) socket).getRemoteAddress();
            local = ((SocketChannel) socket).getLocalAddress();
        } else {
            return null;
        }
        if (!(remote instanceof InetSocketAddress && local instanceof InetSocketAddress)) {
            return name(accepted ? local : remote);
        }
        InetSocketAddress caller = (InetSocketAddress) remote;
        int port = ((InetSocketAddress) local).getPort();
        if (accepted || (caller.getPort() >= FIRST_EPHEMERAL_PORT && port < FIRST_EPHEMERAL_PORT)) {
            return caller.getHostString() + " on our port " + port;
        }
        return name(remote);
    }

    static void reportProcess(Call call) {
        if (call.action() == JspikeProbes.OPEN) {
            String[] words = (String[]) call.argument;
            boolean whole = (JspikeProbes.kept & JspikeProbes.KEEP_ARGUMENTS) != 0;
            // A command line that was passed as one word by mistake still holds its arguments.
            String program = whole ? String.join(" ", words) : call.thrown == null ? words[0] : words[0].split(" ")[0];
            if (call.result != null) {
                JspikeKnown.put(call.result, program, 0);
            }
            call.record(program, "start", 0);
        } else {
            String program = JspikeKnown.get(call.self);
            Process process = (Process) call.self;
            call.record(program == null ? "(started earlier)" : program,
                    process.isAlive() ? null : "exit " + process.exitValue(), 0);
        }
    }
}
