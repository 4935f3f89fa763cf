package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.hibernate.orm.PersistenceUnitExtension;
import io.quarkus.hibernate.orm.runtime.tenant.TenantResolver;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;
import java.util.List;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hibernate leaves each connection in the schema of the last tenant, and one tenant has a table of the same name. */
@DisabledIfSystemProperty(named = "test.db", matches = "mariadb", disabledReason = "Its driver ignores setSchema")
class TenantSchemasTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(
                    jar -> jar.addClasses(Notes.class, Tenants.class, Note.class, Jobs.Tenant.class, Database.class)
                            .addAsResource(new StringAsset(Database.SETTINGS + """
                            quarkus.hibernate-orm.multitenant=SCHEMA
                            quarkus.hibernate-orm.schema-management.strategy=none
                            quarkus.datasource.jdbc.max-size=2
                            """), "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    @Entity(name = "Note")
    static class Note {
        @Id
        String label;
    }

    @PersistenceUnitExtension
    @Singleton
    static class Tenants implements TenantResolver {
        @Inject
        Jobs.Tenant tenant;

        @Override
        public String getDefaultTenantId() {
            return Database.KIND.equals("h2") ? "PUBLIC" : "public";
        }

        @Override
        public String resolveTenantId() {
            return tenant.get();
        }
    }

    @Singleton
    static class Notes {
        @Inject
        EntityManager entities;

        @Transactional
        void begin(String label) {
            write(label);
            entities.flush();
            finish(label + " finished");
        }

        @Pooled(durable = true)
        @Transactional
        void finish(String label) {
            write(label);
        }

        private void write(String label) {
            Note note = new Note();
            note.label = label;
            entities.persist(note);
        }
    }

    @Inject
    Notes notes;

    @Inject
    Jobs.Tenant tenant;

    @Inject
    Pools pools;

    @Test
    @ActivateRequestContext
    void callsAreStoredInOnePlaceAndRunForTheirTenants() {
        Database database = Database.inThisProcess();
        for (String name : List.of("north", "south")) {
            database.execute("drop schema if exists \"" + name + "\" cascade");
            database.execute("create schema \"" + name + "\"");
            database.execute("create table \"" + name + "\".Note (label varchar(99))");
        }
        database.execute("create table \"south\".pooled_tasks as select * from pooled_tasks where 1 = 0");

        for (String name : List.of("north", "south")) {
            tenant.set(name);
            notes.begin(name);
            notes.finish(name + " alone");
        }

        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        for (String name : List.of("north", "south")) {
            assertThat(database.rows("select label from \"" + name + "\".Note order by label"))
                    .containsExactly(List.of(name), List.of(name + " alone"), List.of(name + " finished"));
        }
    }
}
