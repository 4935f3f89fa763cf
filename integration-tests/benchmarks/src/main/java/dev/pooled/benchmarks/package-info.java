/** JMH benchmarks that call real beans in a running Quarkus application. {@link dev.pooled.benchmarks.Suites} runs them. */
@NullMarked
package dev.pooled.benchmarks;

import org.jspecify.annotations.NullMarked;
