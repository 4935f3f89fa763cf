package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnsupportedDriverTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(MissingTableTest.Work.class)
                    .addAsResource(
                            new StringAsset(
                                    Database.SETTINGS.replace(Database.KIND, "other")
                                            + "quarkus.hibernate-orm.enabled=false\nquarkus.datasource.jdbc.driver=org.h2.Driver"),
                            "application.properties"))
            .assertException(failure -> assertThat(failure)
                    .hasMessageContaining(
                            "needs PostgreSQL, MariaDB or H2, but its data source has the db-kind other"));

    @Test
    void theBuildFails() {
        throw new AssertionError("The build should have failed");
    }
}
