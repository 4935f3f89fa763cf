/** Answers to overload, when the application has Quarkus REST. */
@NullMarked
package dev.pooled.runtime.rest;

import org.jspecify.annotations.NullMarked;
