package dev.pooled.services;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.PoolStopped;
import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.ext.web.client.WebClient;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

/** A service whose tasks are all still to do when it is told to stop. */
@Path("/")
public class Deliveries {

    @RegisterRestClient(configKey = "partner")
    public interface Partner {
        @GET
        @Path("/{what}")
        String deliver(@PathParam("what") String what);
    }

    @RestClient
    Partner injected;

    @ConfigProperty(name = "quarkus.rest-client.partner.url")
    URI partner;

    @Inject
    Vertx vertx;

    @Inject
    Shutdown shutdown;

    @Inject
    Scheduler scheduler;

    @PoolName("waiting")
    Pool waiting;

    /** Each client is created here, on a request's thread. */
    @GET
    @Path("queue")
    public void queue() {
        injected.deliver("first");
        Partner built = QuarkusRestClientBuilder.newBuilder().baseUri(partner).build(Partner.class);
        WebClient web = WebClient.create(vertx);
        for (int i = 0; i < 100; i++) {
            send(() -> injected.deliver("injected"));
            send(() -> built.deliver("built"));
            send(() -> web.getAbs(partner + "/web").sendAndAwait());
        }
    }

    @Pooled("sending")
    void send(Runnable delivery) {
        shutdown.awaitDrain();
        delivery.run();
    }

    @POST
    @Path("stage")
    public CompletionStage<String> stage() {
        return stageTask().thenApply(done -> injected.deliver("stage"));
    }

    @Pooled("waiting")
    CompletionStage<Void> stageTask() {
        shutdown.awaitDrain();
        return null;
    }

    @POST
    @Path("uni")
    public Uni<String> uni() {
        return uniTask().map(String::strip);
    }

    @Pooled("waiting")
    Uni<String> uniTask() {
        shutdown.awaitDrain();
        return Uni.createFrom().item(injected.deliver("uni"));
    }

    @POST
    @Path("upload")
    @Pooled("waiting")
    public Uni<String> upload(@RestForm FileUpload file) throws IOException {
        shutdown.awaitDrain();
        return Uni.createFrom().item(injected.deliver(Files.readString(file.uploadedFile())));
    }

    @GET
    @Path("accepted")
    public long accepted() {
        return waiting.stats().submitted();
    }

    @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    @Pooled("cpu")
    CompletionStage<Void> sweep() {
        return null;
    }

    void onStopped(@Observes PoolStopped event) {
        Log.infof("The scheduler is running: %s", scheduler.isRunning());
    }
}
