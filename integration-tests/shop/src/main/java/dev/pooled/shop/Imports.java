package dev.pooled.shop;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Imports paid orders from CSV with the columns {@code item} and {@code customer}. */
@Path("imports")
public class Imports {

    private static final int REMEMBERED = 100;

    private static final CSVFormat CSV = CSVFormat.DEFAULT
            .builder()
            .setHeader()
            .setIgnoreHeaderCase(true)
            .setTrim(true)
            .get();

    private record Import(CompletableFuture<Void> result, LongAdder stored) {}

    /** The state is {@code running}, {@code done}, {@code cancelled}, or what went wrong. */
    public record Progress(long stored, String state) {}

    private final Map<UUID, Import> imports = new ConcurrentHashMap<>();
    private final Pool pool;
    private final EntityManager database;

    Imports(@PoolName("imports") Pool pool, EntityManager database) {
        this.pool = pool;
        this.database = database;
    }

    @POST
    public Response start(String csv) {
        CSVParser rows = parse(csv);
        LongAdder stored = new LongAdder();
        CompletableFuture<Void> result = pool.forEach(rows, row -> {
            store(row);
            stored.increment();
        });
        if (imports.size() >= REMEMBERED) {
            imports.values().removeIf(old -> old.result().isDone());
        }
        UUID id = UUID.randomUUID();
        imports.put(id, new Import(result, stored));
        return Response.accepted().location(URI.create("/imports/" + id)).build();
    }

    /** Spreadsheets often begin a file with a byte order mark. */
    private static CSVParser parse(String csv) {
        try {
            return CSV.parse(new StringReader(csv.replace("\uFEFF", "").strip()));
        } catch (IOException | IllegalArgumentException e) {
            throw new BadRequestException(Response.status(Response.Status.BAD_REQUEST)
                    .entity("The first line must name the columns, such as item,customer.")
                    .build());
        }
    }

    @Transactional
    void store(CSVRecord row) {
        Order order = new Order(row.get("item"), row.get("customer"));
        if (!order.isUsable()) {
            throw new IllegalArgumentException("Row " + row.getRecordNumber() + ": " + Order.RULE);
        }
        database.persist(new PaidOrder(UUID.randomUUID(), order));
    }

    @GET
    @Path("{id}")
    public Progress progress(@PathParam("id") UUID id) {
        Import found = find(id);
        // A stage would stay attached to the future, and there would be one more for each look at the progress.
        String state = !found.result().isDone()
                ? "running"
                : found.result().isCancelled()
                        ? "cancelled"
                        : found.result()
                                .handle((done, failure) -> failure == null ? "done" : "failed: " + failure.getMessage())
                                .join();
        return new Progress(found.stored().sum(), state);
    }

    @DELETE
    @Path("{id}")
    public void cancel(@PathParam("id") UUID id) {
        find(id).result().cancel(true);
    }

    private Import find(UUID id) {
        return Optional.ofNullable(imports.get(id)).orElseThrow(NotFoundException::new);
    }
}
