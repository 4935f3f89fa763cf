package dev.pooled.runtime.devui;

import io.vertx.core.json.jackson.JacksonCodec;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Cuts replies into pieces that fit in one WebSocket frame. The Dev UI writes from several threads, so another message could land
 * between the frames of a longer one, and the browser would close the connection.
 */
final class Replies {

    /** A frame has 65,536 bytes, and a character takes up to six when it is escaped. */
    private static final int PIECE_CHARS = 10_000;

    private static final int MAX_UNFINISHED = 20;

    /** Quarkus's codec would follow the application's Jackson settings. */
    static final JacksonCodec JSON = new JacksonCodec();

    /** The rest of each reply, by the token with which the page asks for it. The oldest comes first. */
    private final Map<String, String> unfinished = new LinkedHashMap<>();

    /** The first piece of a reply, which is made of maps, lists, strings and numbers. */
    Map<String, String> begin(Object reply) {
        return pieceOf(JSON.toString(reply, false));
    }

    synchronized Map<String, String> next(String token) {
        String rest = unfinished.remove(token);
        if (rest == null) {
            throw new IllegalStateException("The application has been reloaded.");
        }
        return pieceOf(rest);
    }

    private synchronized Map<String, String> pieceOf(String text) {
        if (text.length() <= PIECE_CHARS) {
            return Map.of("text", text);
        }
        int end = Character.isLowSurrogate(text.charAt(PIECE_CHARS)) ? PIECE_CHARS - 1 : PIECE_CHARS;
        String token = UUID.randomUUID().toString();
        unfinished.put(token, text.substring(end));
        if (unfinished.size() > MAX_UNFINISHED) {
            unfinished.remove(unfinished.keySet().iterator().next());
        }
        return Map.of("text", text.substring(0, end), "more", token);
    }
}
