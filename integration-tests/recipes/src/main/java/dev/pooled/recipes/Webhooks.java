package dev.pooled.recipes;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

@ApplicationScoped
public class Webhooks {

    private final HttpClient http = HttpClient.newHttpClient();

    @Pooled(value = "webhooks", attempts = 5)
    public void deliver(@PoolKey URI receiver, String event) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(receiver)
                .POST(HttpRequest.BodyPublishers.ofString(event))
                .build();
        int status = http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
        if (status >= 300) {
            throw new IOException("The receiver answered " + status);
        }
    }
}
