package dev.pooled.extensions;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.TenantId;

@Entity
public class Note {

    @Id
    String id;

    @TenantId
    String tenant;
}
