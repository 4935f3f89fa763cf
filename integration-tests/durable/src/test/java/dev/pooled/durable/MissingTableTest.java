package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Singleton;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MissingTableTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Work.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS.replace(Database.KIND, "h2") + """

                    quarkus.datasource.jdbc.url=jdbc:h2:mem:empty
                    quarkus.pooled.durable.create-tables=false
                    """),
                            "application.properties"))
            .assertException(
                    failure -> assertThat(failure)
                            .hasStackTraceContaining(
                                    "create-tables is false. Run this SQL:\ncreate table if not exists \"PUBLIC\".pooled_tasks"));

    @Singleton
    static class Work {

        @Pooled(durable = true)
        void run() {}
    }

    @Test
    void theStartStopsWithTheSqlToRun() {
        throw new AssertionError("The start should have failed");
    }
}
