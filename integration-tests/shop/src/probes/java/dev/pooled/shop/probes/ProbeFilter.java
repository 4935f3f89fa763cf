package dev.pooled.shop.probes;

import jakarta.ws.rs.core.Response;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/** Hides the probes. {@code @EndpointDisabled} would not do, because a native image fixes it when it is built. */
public class ProbeFilter {

    @ServerRequestFilter
    public Optional<Response> hideUnlessAskedFor(SimpleResourceInfo resource) {
        boolean hidden = resource.getResourceClass() == ProbeResource.class
                && !ConfigProvider.getConfig()
                        .getOptionalValue("shop.probes", Boolean.class)
                        .orElse(false);
        return hidden ? Optional.of(Response.status(Response.Status.NOT_FOUND).build()) : Optional.empty();
    }
}
