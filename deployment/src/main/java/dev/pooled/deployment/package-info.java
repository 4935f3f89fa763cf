/** The build steps: finding the pools and the pooled methods, checking them, and choosing the integrations. */
@NullMarked
package dev.pooled.deployment;

import org.jspecify.annotations.NullMarked;
