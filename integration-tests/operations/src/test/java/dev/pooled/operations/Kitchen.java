package dev.pooled.operations;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jboss.logmanager.MDC;

/** An application with work that never ends by itself, and each other kind of load on request. */
@Path("/")
@ApplicationScoped
public class Kitchen {

    static final String SETTINGS = """
        quarkus.http.host=127.0.0.1
        quarkus.devservices.enabled=false
        quarkus.datasource.db-kind=h2
        quarkus.datasource.jdbc.url=jdbc:h2:mem:kitchen;DB_CLOSE_DELAY=-1
        quarkus.log.category."dev.pooled.runtime.durable".level=OFF
        quarkus.log.category."dev.pooled.runtime.report".level=OFF
        quarkus.pooled.orders.core-size=4
        quarkus.pooled.orders.max-size=8
        quarkus.pooled.orders.queue-capacity=60
        quarkus.pooled.cards.max-size=2
        quarkus.pooled.ovens.max-size=2
        quarkus.pooled.ovens.shutdown.timeout=0
        quarkus.pooled.mails.max-size=1
        quarkus.pooled.mails.queue-capacity=34
        quarkus.pooled.mails.rejection-policy=discard
        """;

    private static final String HOSTILE = "<b id=injected>";

    private Connection administrator;

    void start(@Observes StartupEvent event) {
        // A test breaks the start here.
    }

    @GET
    @Path("version")
    public String version() {
        return "first";
    }

    @GET
    @Path("simmer")
    public void simmer() throws InterruptedException {
        simmerForever();
    }

    @Pooled("orders")
    void simmerForever() throws InterruptedException {
        Thread.currentThread().setName(HOSTILE + Thread.currentThread().getName());
        new CountDownLatch(1).await();
    }

    @GET
    @Path("rush")
    public void rush(@QueryParam("count") int count) {
        IntStream.range(0, count).forEach(i -> cook(i));
    }

    @Pooled("orders")
    void cook(int number) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(50 + number));
    }

    @GET
    @Path("burn")
    public void burn() {
        IntStream.range(0, 5).forEach(i -> cook("toast"));
    }

    @Pooled("orders")
    void cook(String dish) {
        throw new IllegalStateException(HOSTILE + "burnt");
    }

    @GET
    @Path("queue")
    public void queue() throws InterruptedException {
        MDC.put("guest", HOSTILE);
        for (int i = 0; i < 26; i++) {
            serve(HOSTILE + "table");
        }
    }

    @Pooled("orders")
    void serve(@PoolKey String table) throws InterruptedException {
        new CountDownLatch(1).await();
    }

    @GET
    @Path("mail")
    public void mail() {
        CompletableFuture<Void> allCalled = new CompletableFuture<>();
        IntStream.range(0, 70).forEach(i -> send(allCalled));
        allCalled.complete(null);
    }

    @Pooled("mails")
    void send(CompletableFuture<Void> allCalled) {
        allCalled.join();
        LockSupport.parkNanos(MILLISECONDS.toNanos(30));
    }

    @GET
    @Path("greet")
    public Uni<String> greet(@QueryParam("guest") String guest) {
        MDC.put("guest", guest);
        return guest().map(inTask -> inTask + ", " + MDC.get("guest"));
    }

    @Pooled
    Uni<Object> guest() {
        return Uni.createFrom().item(MDC.get("guest"));
    }

    @GET
    @Path("store")
    public void store() {
        bill();
    }

    @Pooled(value = "orders", durable = true, attempts = 1)
    void bill() {
        throw new IllegalStateException(HOSTILE + "unpaid");
    }

    @GET
    @Path("charge")
    public void charge(@QueryParam("count") int count) {
        MDC.put("guest", HOSTILE);
        IntStream.range(0, count).forEach(i -> charge("card-" + i % 2, i, "x".repeat(3_000)));
    }

    @Pooled(value = "cards", durable = true, attempts = 1)
    void charge(@PoolKey String card, int amount, String note) {
        throw new IllegalStateException(new ArithmeticException());
    }

    @GET
    @Path("bake")
    public void bake(@QueryParam("count") int count, @QueryParam("days") int days) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            bake(Duration.ofDays(days));
        }
    }

    @Pooled(value = "ovens", durable = true)
    void bake(@RunAt Duration delay) throws InterruptedException {
        new CountDownLatch(1).await();
    }

    /** Has the database keep all other connections waiting, or lets them go on. */
    @GET
    @Path("freeze")
    public void freeze(@QueryParam("on") int on) throws SQLException {
        if (administrator == null) {
            administrator = DriverManager.getConnection("jdbc:h2:mem:kitchen");
        }
        try (Statement statement = administrator.createStatement()) {
            statement.execute("set exclusive " + on);
        }
    }

    Thread unmanaged() {
        return new Thread(this::version);
    }
}
