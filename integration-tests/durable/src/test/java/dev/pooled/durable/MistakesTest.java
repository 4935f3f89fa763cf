package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Duplicates;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.security.PermissionsAllowed;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.InputStream;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.jwt.Claim;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MistakesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Mistakes.class, Customer.class, Holder.class, Shape.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS + "quarkus.pooled.durable.datasource=other"),
                            "application.properties"))
            .assertException(failure -> assertThat(failure)
                    .hasMessageContainingAll(
                            "has 17 problems",
                            "needs the JDBC data source \"other\"",
                            "#result is durable and so cannot have a result",
                            "#permitted is durable and has @PermissionsAllowed",
                            "#token is durable and reads Mistakes#jwt",
                            "#claim is durable and reads Mistakes#email",
                            "#key is durable and has a @PoolKey of the type",
                            "#inMemory has a @PoolKey, and so has a durable method of its pool",
                            "#merged merges duplicates",
                            "#id has an id that cannot be stored",
                            "#notDurable has an id",
                            "@RunAt on Mistakes#notDurable has no effect",
                            "#runAt has a @RunAt on a parameter that is neither",
                            "customers has Customer, an entity",
                            "content has InputStream, a stream",
                            "holder has Holder#values, which has Object",
                            "shape has Shape, which is abstract",
                            "list has List, without its type arguments"));

    @Entity
    static class Customer {
        @Id
        long id;
    }

    record Holder(Map<String, Object> values) {}

    interface Shape {}

    record Days(String name, LocalDate first) {}

    @ApplicationScoped
    static class Mistakes {

        @Pooled(durable = true)
        CompletableFuture<String> result() {
            return null;
        }

        @Pooled(durable = true)
        void key(@PoolKey Days key) {}

        @Pooled
        void inMemory(@PoolKey String key) {}

        @Pooled(duplicates = Duplicates.KEEP_LAST)
        void merged() {}

        @Inject
        JsonWebToken jwt;

        @Inject
        @Claim("email")
        String email;

        @Pooled(durable = true)
        @PermissionsAllowed("orders:write")
        void permitted() {}

        @Pooled(durable = true)
        void token() {
            Optional.of("sub").ifPresent(name -> jwt.getClaim(name));
        }

        @Pooled(durable = true)
        void claim() {
            length();
        }

        private int length() {
            return email.length();
        }

        @Pooled(durable = true, id = "it's")
        void id() {}

        @Pooled(id = "name")
        void notDurable(@RunAt Duration wait) {}

        @Pooled(durable = true)
        void runAt(@RunAt long millis) {}

        @Pooled(durable = true)
        @SuppressWarnings("rawtypes")
        void parameters(List<Customer[]> customers, InputStream content, Holder holder, Shape shape, List list) {}
    }

    @Test
    void allAreListed() {
        throw new AssertionError("The build should have failed");
    }
}
