package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.RunAt;
import io.agroal.api.AgroalDataSource;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keyed tasks whose transactions have a second resource, which commits after the table's data source. */
class TwoPhaseCommitTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Transfers.class, SecondResource.class, Database.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS + "quarkus.datasource.jdbc.transactions=xa"),
                            "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    private final Database database = Database.inThisProcess();

    @Inject
    Transfers transfers;

    @Inject
    DurableTasks tasks;

    @Inject
    Pools pools;

    @Test
    void aKeyIsKeptUntilAllResourcesHaveCommitted() throws Exception {
        transfers.transfer("key", "first", null);
        transfers.transfer("key", "second", null);

        eventually(() -> assertThat(
                        database.rows(
                                "select stage from pooled_tasks where last_success > 0 or version = 1 order by sequence_number"))
                .containsExactly(List.of("head"), List.of("queued")));
        assertThat(transfers.begun).containsExactly("first");
        transfers.commits.release(2);

        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(transfers.begun).containsExactly("first", "second");
        assertThat(tasks.query().count()).isZero();
    }

    @Test
    void aTaskThatHasCommittedIsNotRunAgainAfterATakeover() throws Exception {
        transfers.transfer("key", "done", Duration.ofHours(1));
        database.execute("update pooled_tasks set last_success = 1, version = 3");

        assertThat(tasks.query().retry()).isOne();

        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(transfers.begun).doesNotContain("done");
        assertThat(tasks.query().count()).isZero();
    }

    @Singleton
    static class Transfers {

        final Queue<String> begun = new ConcurrentLinkedQueue<>();
        final Semaphore commits = new Semaphore(0);

        @Inject
        AgroalDataSource dataSource;

        @Inject
        TransactionManager transactions;

        @Pooled(durable = true)
        @Transactional
        void transfer(@PoolKey String key, String text, @RunAt Duration after) throws Exception {
            begun.add(text);
            dataSource.getConnection().close();
            transactions.getTransaction().enlistResource(new SecondResource(commits));
        }
    }

    record SecondResource(Semaphore commits) implements XAResource {
        @Override
        public void commit(Xid xid, boolean onePhase) {
            commits.acquireUninterruptibly();
        }

        @Override
        public int prepare(Xid xid) {
            return XA_OK;
        }

        @Override
        public void start(Xid xid, int flags) {}

        @Override
        public void end(Xid xid, int flags) {}

        @Override
        public void rollback(Xid xid) {}

        @Override
        public void forget(Xid xid) {}

        @Override
        public Xid[] recover(int flags) {
            return new Xid[0];
        }

        @Override
        public boolean isSameRM(XAResource other) {
            return this == other;
        }

        @Override
        public int getTransactionTimeout() {
            return 0;
        }

        @Override
        public boolean setTransactionTimeout(int seconds) {
            return true;
        }
    }
}
