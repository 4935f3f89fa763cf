package dev.pooled.extensions;

import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;

@RequestScoped
class Tenant {

    @Inject
    CurrentVertxRequest request;

    private String name;

    String name() {
        RoutingContext http = request.getCurrent(); // null in a task
        if (name == null && http != null) {
            name = http.request().getHeader("Tenant");
        }
        return name == null ? "none" : name;
    }

    void set(String name) {
        this.name = name;
    }
}
