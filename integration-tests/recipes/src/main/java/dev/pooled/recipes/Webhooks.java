package dev.pooled.recipes;

import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RetryAfterException;
import dev.pooled.StoredTask;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;

@ApplicationScoped
public class Webhooks {

    private final HttpClient http = HttpClient.newHttpClient();
    private final DurableTasks tasks;
    private final URI partner;

    Webhooks(DurableTasks tasks, @ConfigProperty(name = "partner.url") URI partner) {
        this.tasks = tasks;
        this.partner = partner;
    }

    @Pooled(value = "webhooks", durable = true)
    public void deliver(@PoolKey String customer, String event) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(partner)
                .header("Idempotency-Key", tasks.current().orElseThrow().id())
                .POST(HttpRequest.BodyPublishers.ofString(event))
                .build();
        HttpResponse<Void> answer = http.send(request, HttpResponse.BodyHandlers.discarding());
        Optional<String> retryAfter = answer.headers().firstValue("Retry-After");
        if (answer.statusCode() >= 300) {
            IOException failure = new IOException("The partner answered " + answer.statusCode());
            if (retryAfter.isPresent()) {
                throw new RetryAfterException(delayOf(retryAfter.get()), failure);
            }
            throw failure;
        }
    }

    private static Duration delayOf(String retryAfter) {
        return retryAfter.matches("\\d+")
                ? Duration.ofSeconds(Long.parseLong(retryAfter))
                : Duration.between(
                        Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from));
    }

    public long sendFailedAgain(String customer) {
        return tasks.query()
                .pool("webhooks")
                .key(customer)
                .state(StoredTask.State.FAILED)
                .retry();
    }
}
