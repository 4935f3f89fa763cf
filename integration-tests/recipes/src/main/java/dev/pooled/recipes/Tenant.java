package dev.pooled.recipes;

import dev.pooled.TaskContextCarrier;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import java.util.Map;
import java.util.Objects;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

@RequestScoped
public class Tenant {

    private String name = "none";

    public String name() {
        return name;
    }

    void set(String name) {
        this.name = name;
    }

    @Singleton
    public static class Carrier implements TaskContextCarrier {

        private final Tenant tenant;

        Carrier(Tenant tenant) {
            this.tenant = tenant;
        }

        @ServerRequestFilter
        public void readHeader(HttpHeaders headers) {
            tenant.set(Objects.requireNonNullElse(headers.getHeaderString("Tenant"), "none"));
        }

        @Override
        public Map<String, String> capture() {
            return Map.of("tenant", tenant.name()); // in the caller's request scope
        }

        @Override
        public void restore(Map<String, String> captured) {
            tenant.set(captured.getOrDefault("tenant", "none")); // in the task's own
        }
    }
}
