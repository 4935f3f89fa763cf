package dev.pooled.runtime.context;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.transaction.TransactionAware;
import io.quarkus.arc.Arc;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;
import java.sql.SQLException;

/** A statement that races with the commit can begin a new transaction on the server, which the connection's next user would join. */
@Singleton
public class AgroalConnections implements SharedConnections {

    @Override
    public boolean retire() {
        boolean any = false;
        for (AgroalDataSource source : Arc.container()
                .select(AgroalDataSource.class, Any.Literal.INSTANCE)
                .listActive()) {
            try {
                TransactionAware connection = source.getConfiguration()
                        .connectionPoolConfiguration()
                        .transactionIntegration()
                        .getTransactionAware();
                if (connection != null) {
                    connection.setFlushOnly();
                    any = true;
                }
            } catch (SQLException timedOut) {
                // Only a thread that is in the transaction can find its connections.
            }
        }
        return any;
    }
}
