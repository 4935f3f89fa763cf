package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;

@ApplicationScoped
public class SignUps {

    @Entity(name = "Customer")
    public static class Customer {
        @Id
        String address = "";
    }

    private final EntityManager database;

    SignUps(EntityManager database) {
        this.database = database;
    }

    @Transactional
    public void signUp(String address) {
        Customer customer = new Customer();
        customer.address = address;
        database.persist(customer);
        welcome(address);
    }

    @Pooled(value = "email", afterCommit = true, attempts = 3)
    void welcome(String address) {
        Log.infof("Welcome, %s", address); // send the mail here
    }
}
