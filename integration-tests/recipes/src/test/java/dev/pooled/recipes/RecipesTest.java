package dev.pooled.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.DurableTasks;
import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.Pools;
import dev.pooled.RecentFailure;
import dev.pooled.RetryAfterException;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.UUID;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

@QuarkusTest
class RecipesTest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @TestHTTPResource
    URI root;

    @Inject
    Pools pools;

    @Inject
    SignUps signUps;

    @Inject
    Webhooks webhooks;

    @Inject
    Partner partner;

    @Inject
    Imports imports;

    @Inject
    Reminders reminders;

    @Inject
    SearchIndex index;

    @Inject
    NightlyBilling billing;

    @Inject
    Exports exports;

    @Inject
    Batches batches;

    @Inject
    EntityManager database;

    @Inject
    Sweeper sweeper;

    @Inject
    Receipts receipts;

    @Inject
    Postmaster postmaster;

    @Inject
    DurableTasks stored;

    @Inject
    @Channel("invoices")
    Emitter<String> invoices;

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(root.resolve(path));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return HttpClient.newHttpClient()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    /** How many tasks of a pool succeed because of an action. */
    private long successesOf(String pool, Executable action) throws Throwable {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        long before = pools.get(pool).stats().count(Outcome.SUCCEEDED);
        action.execute();
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        return pools.get(pool).stats().count(Outcome.SUCCEEDED) - before;
    }

    @Test
    void theFirstExample() {
        assertThat(send(to("/reports/sales")).body()).isEqualTo("sales was built on reports-task-worker-1");
    }

    @Test
    void aMailFollowsOnlyACommit() throws Throwable {
        assertThat(successesOf("email", () -> signUps.signUp("a@example.com"))).isOne();
        assertThat(successesOf("email", () -> assertThatThrownBy(() -> signUps.signUp("a@example.com"))))
                .isZero();
    }

    @Test
    void webhooksStayInOrderThroughRetries() throws Throwable {
        long delivered = successesOf("webhooks", () -> {
            webhooks.deliver("ann", "paid");
            webhooks.deliver("ann", "shipped");
        });

        assertThat(delivered).isEqualTo(2);
        assertThat(partner.events).containsExactly("paid", "paid", "shipped", "shipped");
        assertThat(pools.get("webhooks").recentFailures())
                .map(RecentFailure::cause)
                .contains(RetryAfterException.class.getName());
    }

    @Test
    void supportSendsFailedWebhooksAgain() throws Throwable {
        partner.down = true;
        assertThat(successesOf("webhooks", () -> webhooks.deliver("bob", "paid")))
                .isZero();
        partner.down = false;

        assertThat(successesOf(
                        "webhooks",
                        () -> assertThat(webhooks.sendFailedAgain("bob")).isOne()))
                .isOne();
        partner.events.clear();
    }

    @Test
    void aBurstOfChangesIndexesAProductOnce() throws Throwable {
        long indexed = successesOf("io", () -> {
            IntStream.range(0, 20).forEach(i -> index.reindex(7, Duration.ofMinutes(1)));
            assertThat(pools.awaitIdle(PATIENCE)).isTrue();
            assertThat(stored.query().key(7).retry()).isOne();
        });

        assertThat(indexed).isOne();
    }

    @Test
    void aNightIsBilledOnceHoweverManyReplicasFire() throws Throwable {
        assertThat(successesOf("expensive", () -> IntStream.range(0, 3).forEach(replica -> billing.bill("2030-01-01"))))
                .isEqualTo(3);

        assertThat(pools.get("expensive").recentFailures()).isEmpty();
        assertThat(database.createQuery("select id from BilledDay", String.class)
                        .getResultList())
                .containsOnlyOnce("2030-01-01");
    }

    @Test
    void anExportGoesFromNoneToAllOfItsPages() {
        pools.get("io").pause();
        UUID export = exports.start(5);
        assertThat(exports.percentDone(export)).isZero();

        pools.get("io").resume();

        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(exports.percentDone(export)).isEqualTo(100);
    }

    @Test
    void aBatchSendsOneMail() throws Throwable {
        assertThat(successesOf("email", () -> batches.start(Collections.nCopies(30, "part"))))
                .isOne();
    }

    @Test
    void eachLineOfAnImportIsATask(@TempDir Path folder) throws Throwable {
        Path file = Files.write(folder.resolve("rows"), Collections.nCopies(1_000, "row"));

        assertThat(successesOf("imports", () -> imports.importLines(file).join()))
                .isEqualTo(1_000);
    }

    @Test
    void pricesComeInTheOrderOfTheItems() {
        assertThat(send(to("/prices?item=bread&item=tea&item=coffee")).body()).isEqualTo("[5,3,6]");
    }

    @Test
    void aTaskHasItsRequestsTenant() {
        assertThat(send(to("/partner").header("Tenant", "acme")).body()).isEqualTo("acme");
    }

    @Test
    void aSecondCallMovesAReminder() throws Throwable {
        UUID cart = UUID.randomUUID();
        assertThat(successesOf("email", () -> reminders.remind(cart, Duration.ofDays(7))))
                .isZero();

        assertThat(successesOf("email", () -> reminders.remind(cart, Duration.ZERO)))
                .isOne();

        assertThat(stored.query().key(cart).count()).isZero();
    }

    @Test
    void anUploadOutlastsItsRequest() throws Throwable {
        String form =
                "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\ntext\r\n--b--\r\n";
        Pool pool = pools.get("expensive");

        long processed = successesOf(
                "expensive",
                () -> assertThat(send(to("/uploads")
                                        .header("Content-Type", "multipart/form-data; boundary=b")
                                        .POST(HttpRequest.BodyPublishers.ofString(form)))
                                .statusCode())
                        .isEqualTo(202));

        assertThat(processed).isOne();
        assertThat(pool.recentFailures()).isEmpty();
    }

    @Test
    void aMessageIsAcknowledgedAfterItsTask() throws Throwable {
        assertThat(successesOf(
                        "invoices",
                        () -> invoices.send("42").toCompletableFuture().join()))
                .isOne();
    }

    @Test
    void aReceiptAndACodeAreSent() throws Throwable {
        assertThat(successesOf("email", () -> {
                    receipts.send("ada@example.com", 7);
                    postmaster.sendCode("ada@example.com");
                }))
                .isEqualTo(2);
        assertThat(postmaster.retryFailedMail()).isZero();
    }

    @Test
    void aScheduledJobRunsOnItsPool() throws Throwable {
        assertThat(successesOf("cpu", () -> sweeper.sweep())).isPositive();
    }
}
