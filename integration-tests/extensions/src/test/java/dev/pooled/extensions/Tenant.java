package dev.pooled.extensions;

import jakarta.enterprise.context.RequestScoped;

@RequestScoped
class Tenant {

    private String name = "none";

    String name() {
        return name;
    }

    void set(String name) {
        this.name = name;
    }
}
