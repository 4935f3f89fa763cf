package io.quarkus.hibernate.reactive.panache.common;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stands in for the annotation of that name, whose own jar is an extension that needs a database. */
@Retention(RetentionPolicy.RUNTIME)
public @interface WithTransaction {}
