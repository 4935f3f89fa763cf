package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;
import java.util.UUID;

@ApplicationScoped
public class Exports {

    @Entity(name = "Export")
    public static class Export {
        @Id
        UUID id = UUID.randomUUID();

        int pages;
        int done;
    }

    private final EntityManager database;

    Exports(EntityManager database) {
        this.database = database;
    }

    @Transactional
    public UUID start(int pages) {
        Export export = new Export();
        export.pages = pages;
        database.persist(export);
        writeNextPage(export.id);
        return export.id;
    }

    @Pooled(value = "io", durable = true)
    @Transactional
    void writeNextPage(UUID id) {
        Export export = database.find(Export.class, id);
        if (export.done < export.pages) {
            Log.infof("Wrote page %d of export %s", export.done, id); // write it here
            export.done++;
            writeNextPage(id);
        }
    }

    @Transactional
    public int percentDone(UUID id) {
        Export export = database.find(Export.class, id);
        return export.done == export.pages ? 100 : 100 * export.done / export.pages;
    }
}
