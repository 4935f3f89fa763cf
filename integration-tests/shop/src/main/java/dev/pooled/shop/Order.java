package dev.pooled.shop;

import jakarta.persistence.Embeddable;

@Embeddable
public record Order(String item, String customer) {}
