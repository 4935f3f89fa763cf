package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** After a statement that has aborted its transaction, a database reports the commit as a success. */
@EnabledIfSystemProperty(named = "test.db", matches = "postgresql|mariadb")
class SharedTransactionTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Writer.class, Entry.class, Database.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS
                                    + "quarkus.hibernate-orm.schema-management.strategy=drop-and-create"),
                            "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    private final Database database = Database.inThisProcess();

    @Inject
    Writer writer;

    @Inject
    EntityManager entities;

    @Inject
    DataSource source;

    @Inject
    TransactionManager manager;

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void aCommitFailsWhileAnotherThreadIsInAQueryThatHibernateWouldCancel() throws Exception {
        try (Connection holder = DriverManager.getConnection(database.url());
                Statement statement = holder.createStatement()) {
            statement.execute("select pg_advisory_lock(7)");

            assertRolledBack(writer.writeAnd(() -> {
                startInTransaction(() -> entities.createNativeQuery("select 1 from pg_advisory_xact_lock(7)")
                        .getResultList());
                eventually(() -> assertThat(
                                database.number("select count(*) from pg_locks where objid = 7 and not granted"))
                        .isOne());
                return null;
            }));
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void aCommitFailsIfTheThreadThatItWaitsForAbortsTheTransaction() throws Exception {
        assertRolledBack(writer.writeAnd(() -> failInAnotherThread("select 1 / 0")));
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "mariadb")
    void aCommitFailsIfTheThreadThatItWaitsForLosesADeadlock() throws Exception {
        assertRolledBack(writer.writeAnd(() -> failInAnotherThread("signal sqlstate '40001' set mysql_errno = 1213")));
    }

    /** That thread stays in the transaction until the commit waits for it. */
    private Object failInAnotherThread(String sql) throws Exception {
        Thread task = Thread.currentThread();
        CompletableFuture<Void> failed = new CompletableFuture<>();
        startInTransaction(() -> {
            try (Connection connection = source.getConnection();
                    Statement statement = connection.createStatement()) {
                return statement.execute(sql);
            } finally {
                failed.complete(null);
                eventually(() -> assertThat(task.getState()).isEqualTo(Thread.State.TIMED_WAITING));
            }
        });
        return failed.join();
    }

    private void startInTransaction(Callable<?> work) throws Exception {
        Transaction shared = manager.getTransaction();
        new Thread(new FutureTask<>(() -> {
                    manager.resume(shared);
                    try {
                        return work.call();
                    } finally {
                        manager.suspend();
                    }
                }))
                .start();
    }

    private void assertRolledBack(CompletableFuture<Void> call) {
        assertThat(call)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withStackTraceContaining(RollbackException.class.getName());
        assertThat(database.number("select count(*) from Entry")).isZero();
    }

    @Entity(name = "Entry")
    static class Entry {
        @Id
        UUID id = UUID.randomUUID();
    }

    @Singleton
    static class Writer {

        @Inject
        EntityManager entities;

        @Pooled
        @Transactional
        CompletableFuture<Void> writeAnd(Callable<?> more) throws Exception {
            entities.persist(new Entry());
            entities.flush();
            more.call();
            return CompletableFuture.completedFuture(null);
        }
    }
}
