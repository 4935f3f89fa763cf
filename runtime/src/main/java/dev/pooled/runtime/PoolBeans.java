package dev.pooled.runtime;

import dev.pooled.PoolName;
import dev.pooled.RejectionHandler;
import dev.pooled.TaskDecorator;
import io.quarkus.arc.ArcContainer;
import io.quarkus.arc.InstanceHandle;
import jakarta.enterprise.inject.Any;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The application's handlers and decorators, by the pool that they serve. */
final class PoolBeans {

    private final List<InstanceHandle<RejectionHandler>> handlers;
    private final List<InstanceHandle<TaskDecorator>> decorators;

    PoolBeans(ArcContainer container) {
        this.handlers = container.listAll(RejectionHandler.class, Any.Literal.INSTANCE);
        this.decorators = container.listAll(TaskDecorator.class, Any.Literal.INSTANCE);
    }

    /** The pool's own handler, or else one that names no pool. */
    Optional<RejectionHandler> handlerOf(String pool) {
        return serving(pool, handlers)
                .min(Comparator.comparing(handler -> poolOf(handler).isEmpty()))
                .map(InstanceHandle::get);
    }

    /** Innermost first. */
    List<TaskDecorator> decoratorsOf(String pool) {
        return serving(pool, decorators)
                .sorted(Comparator.comparingInt(PoolBeans::priorityOf).reversed())
                .map(InstanceHandle::get)
                .toList();
    }

    private static <T> Stream<InstanceHandle<T>> serving(String pool, List<InstanceHandle<T>> beans) {
        return beans.stream().filter(bean -> poolOf(bean).orElse(pool).equals(pool));
    }

    private static Optional<String> poolOf(InstanceHandle<?> handle) {
        return handle.getBean().getQualifiers().stream()
                .filter(PoolName.class::isInstance)
                .map(qualifier -> ((PoolName) qualifier).value())
                .findFirst();
    }

    private static int priorityOf(InstanceHandle<?> handle) {
        return handle.getBean().hasPriority() ? handle.getBean().getPriority() : Integer.MAX_VALUE;
    }
}
