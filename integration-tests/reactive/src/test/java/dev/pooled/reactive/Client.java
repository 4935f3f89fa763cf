package dev.pooled.reactive;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;

/** One WebSocket connection. */
final class Client implements WebSocket.Listener {

    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final WebSocket socket;

    Client(URI server, String path) {
        socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + server.getPort() + path), this)
                .join();
    }

    @Override
    public CompletionStage<?> onText(WebSocket same, CharSequence text, boolean last) {
        answers.add(text.toString());
        same.request(1);
        return null;
    }

    String ask(String text) throws InterruptedException {
        socket.sendText(text, true).join();
        return answers.take();
    }

    void sendAndClose(String text) {
        socket.sendText(text, true)
                .join()
                .sendClose(WebSocket.NORMAL_CLOSURE, "")
                .join();
    }
}
