/** Spring's {@code @Async}, known by its name alone. */
@NullMarked
package dev.pooled.deployment.spring;

import org.jspecify.annotations.NullMarked;
