package dev.pooled.runtime.endpoint;

import dev.pooled.Pool;
import dev.pooled.runtime.pool.PoolRegistry;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.jackson.JacksonCodec;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Answers with each pool's figures, unfinished tasks and recent failures. */
final class PoolsEndpoint implements Handler<RoutingContext> {

    private static final int DEFAULT_LIMIT = 20;
    private static final int MAX_LIMIT = 1_000;

    /** Quarkus's codec would follow the application's Jackson settings. */
    private static final JacksonCodec JSON = new JacksonCodec();

    private final Supplier<PoolRegistry> pools;

    private PoolsEndpoint(Supplier<PoolRegistry> pools) {
        this.pools = pools;
    }

    static Handler<RoutingContext> of(Supplier<PoolRegistry> pools) {
        return new PoolsEndpoint(pools);
    }

    @Override
    public void handle(RoutingContext request) {
        if (!request.request().method().equals(HttpMethod.GET)) {
            request.response().putHeader("Allow", "GET");
            refuse(request, 405, "This endpoint is read-only. Use GET.");
            return;
        }
        String limit = request.request().getParam("limit", String.valueOf(DEFAULT_LIMIT));
        if (!limit.matches("\\d{1,4}") || Integer.parseInt(limit) > MAX_LIMIT) {
            refuse(request, 400, "limit must be a whole number from 0 to " + MAX_LIMIT + ".");
            return;
        }
        String name = request.request().getParam("pool");
        List<Pool> chosen = pools.get().all().stream()
                .filter(pool -> name == null || pool.name().equals(name))
                .toList();
        if (chosen.isEmpty()) {
            refuse(
                    request,
                    404,
                    "There is no such pool. Choose from "
                            + pools.get().all().stream().map(Pool::name).toList() + ".");
            return;
        }
        answer(
                request,
                Map.of(
                        "pools",
                        chosen.stream()
                                .map(pool -> pools.get().get(pool.name()).report(Integer.parseInt(limit)))
                                .toList()));
    }

    private static void refuse(RoutingContext request, int status, String problem) {
        request.response().setStatusCode(status);
        answer(request, Map.of("error", problem));
    }

    private static void answer(RoutingContext request, Map<String, Object> body) {
        request.response()
                .putHeader("Content-Type", "application/json")
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cache-Control", "no-store")
                .end(JSON.toBuffer(body, false));
    }
}
