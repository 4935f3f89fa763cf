package dev.pooled.extensions;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Account {

    @Id
    String id;

    int balance;
}
