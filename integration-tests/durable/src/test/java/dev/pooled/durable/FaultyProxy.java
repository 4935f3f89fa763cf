package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Stands between one replica and its database, on loopback, and has something go wrong at a chosen request. */
final class FaultyProxy implements AutoCloseable {

    private static final Pattern PORT = Pattern.compile("(?<=127\\.0\\.0\\.1:)\\d+");

    /** What becomes of the chosen request. */
    enum Effect {
        DELIVERED,
        REQUEST_LOST,
        REPLY_LOST
    }

    private record Fault(Predicate<String> trigger, Effect effect, Runnable action, CompletableFuture<Void> struck) {}

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Fault> fault = new AtomicReference<>();
    private final String url;

    private volatile CompletableFuture<Void> speaking = CompletableFuture.completedFuture(null);
    private volatile boolean refusing;

    FaultyProxy(String url) throws IOException {
        this.url = url;
        int port = Integer.parseInt(
                PORT.matcher(url).results().findFirst().orElseThrow().group());
        inBackground(() -> {
            while (!server.isClosed()) {
                Socket client = server.accept();
                inBackground(() -> relay(client, port));
            }
            return null;
        });
    }

    /** The setting that sends a replica through this proxy. */
    String setting() {
        return "quarkus.datasource.jdbc.url=" + PORT.matcher(url).replaceFirst(String.valueOf(server.getLocalPort()));
    }

    /** The action runs once the database has the request, or would have it, and before the replica gets the reply. */
    CompletableFuture<Void> strike(Predicate<String> trigger, Effect effect, Runnable action) {
        Fault next = new Fault(trigger, effect, action, new CompletableFuture<>());
        fault.set(next);
        return next.struck().orTimeout(PATIENCE.toSeconds(), SECONDS);
    }

    void refuse(boolean refuse) {
        refusing = refuse;
    }

    /** Holds all traffic back until the returned action is run. */
    Runnable silence() {
        CompletableFuture<Void> until = new CompletableFuture<>();
        speaking = until;
        return () -> until.complete(null);
    }

    private Object relay(Socket client, int port) throws IOException {
        try (client;
                Socket database = new Socket(InetAddress.getLoopbackAddress(), port)) {
            sockets.add(client);
            client.setTcpNoDelay(true);
            database.setTcpNoDelay(true);
            AtomicReference<Fault> awaitingReply = new AtomicReference<>();
            inBackground(() -> relayReplies(database, client, awaitingReply));
            byte[] buffer = new byte[1 << 16];
            for (int length; !refusing && (length = client.getInputStream().read(buffer)) > 0; ) {
                speaking.join();
                Fault next = fault.get();
                if (next != null
                        && next.trigger().test(new String(buffer, 0, length, UTF_8).replace("\0", ""))
                        && fault.compareAndSet(next, null)) {
                    awaitingReply.set(next);
                    if (next.effect() == Effect.REQUEST_LOST) {
                        break;
                    }
                }
                database.getOutputStream().write(buffer, 0, length);
            }
            return null;
        } finally {
            sockets.remove(client);
        }
    }

    private Object relayReplies(Socket database, Socket client, AtomicReference<Fault> awaitingReply)
            throws IOException {
        byte[] buffer = new byte[1 << 16];
        try (client) {
            for (int length; (length = database.getInputStream().read(buffer)) > 0; ) {
                if (strike(awaitingReply) == Effect.REPLY_LOST) {
                    break;
                }
                client.getOutputStream().write(buffer, 0, length);
            }
        } finally {
            strike(awaitingReply);
        }
        return null;
    }

    private static Effect strike(AtomicReference<Fault> awaitingReply) {
        Fault due = awaitingReply.getAndSet(null);
        if (due == null) {
            return Effect.DELIVERED;
        }
        due.action().run();
        due.struck().complete(null);
        return due.effect();
    }

    /** The work ends with an exception when its socket is closed. */
    private static void inBackground(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work), "proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        speaking.complete(null);
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
