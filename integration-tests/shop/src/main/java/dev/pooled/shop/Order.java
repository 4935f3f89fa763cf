package dev.pooled.shop;

import jakarta.persistence.Embeddable;
import org.jspecify.annotations.Nullable;

@Embeddable
public record Order(String item, String customer) {

    static final String RULE = "An order needs an item and a customer, each of 1 to 255 characters.";

    private static final int MAX_TEXT_LENGTH = 255;

    boolean isUsable() {
        return isUsable(item) && isUsable(customer);
    }

    private static boolean isUsable(@Nullable String text) {
        return text != null && !text.isBlank() && text.length() <= MAX_TEXT_LENGTH;
    }
}
