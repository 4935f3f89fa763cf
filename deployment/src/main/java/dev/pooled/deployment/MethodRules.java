package dev.pooled.deployment;

import io.smallrye.common.annotation.RunOnVirtualThread;
import io.smallrye.mutiny.Uni;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;

/** What a pooled method must not be. Each violation continues a sentence that begins with the method. */
final class MethodRules {

    static final DotName UNI = DotName.createSimple(Uni.class);

    static final Set<DotName> FUTURES = Set.of(
            DotName.createSimple(Future.class),
            DotName.createSimple(CompletionStage.class),
            DotName.createSimple(CompletableFuture.class));

    private static final Set<DotName> OTHER_DISPATCHERS = Annotations.names(
            "org.eclipse.microprofile.faulttolerance.Asynchronous",
            "io.smallrye.faulttolerance.api.AsynchronousNonBlocking",
            "jakarta.enterprise.concurrent.Asynchronous",
            RunOnVirtualThread.class.getName());
    private static final Set<DotName> REACTIVE_SESSIONS = Annotations.names(
            "io.quarkus.hibernate.reactive.panache.common.WithSession",
            "io.quarkus.hibernate.reactive.panache.common.WithSessionOnDemand",
            "io.quarkus.hibernate.reactive.panache.common.WithTransaction",
            "io.quarkus.hibernate.reactive.panache.common.runtime.ReactiveTransactional");
    private static final Set<DotName> CALLED_FOR_EFFECT = Annotations.names(
            "jakarta.enterprise.inject.Produces",
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "jakarta.inject.Inject");
    private static final Set<DotName> INCOMING = Annotations.names(
            "org.eclipse.microprofile.reactive.messaging.Incoming",
            "io.smallrye.reactive.messaging.annotations.Incomings");
    private static final DotName TRANSACTIONAL = DotName.createSimple("jakarta.transaction.Transactional");
    private static final DotName KOTLIN_CONTINUATION = DotName.createSimple("kotlin.coroutines.Continuation");
    private static final DotName RETRY = DotName.createSimple("org.eclipse.microprofile.faulttolerance.Retry");
    private static final DotName SCHEDULED = DotName.createSimple("io.quarkus.scheduler.Scheduled");
    private static final DotName SCHEDULES = DotName.createSimple("io.quarkus.scheduler.Scheduled$Schedules");

    private final PooledMethodBuildItem pooled;
    private final MethodInfo method;
    private final Endpoints endpoints;
    private final List<String> violations = new ArrayList<>();

    MethodRules(PooledMethodBuildItem pooled, IndexView index) {
        this.pooled = pooled;
        this.method = pooled.method();
        this.endpoints = new Endpoints(index);
    }

    static boolean canBePooled(Type returnType) {
        return returnType.kind() == Type.Kind.VOID
                || FUTURES.contains(returnType.name())
                || returnType.name().equals(UNI);
    }

    List<String> violations() {
        checkShape();
        checkNeighbours();
        checkScheduling();
        if (method.returnType().kind() == Type.Kind.VOID) {
            checkCallersThatNeedTheResult();
        }
        return violations;
    }

    private void checkShape() {
        boolean isVoid = method.returnType().kind() == Type.Kind.VOID;
        boolean suspends = method.parameterTypes().stream()
                .anyMatch(parameter -> parameter.name().equals(KOTLIN_CONTINUATION));
        forbid(
                suspends,
                "cannot apply to a suspend function. Inject the pool with @PoolName and use withContext(pool.asCoroutineDispatcher()), or return a CompletableFuture from a plain function and await() that.");
        forbid(
                !suspends && !canBePooled(method.returnType()),
                "cannot return " + method.returnType().name().withoutPackagePrefix()
                        + ", because the caller goes on before the method has run. Return void, CompletableFuture, CompletionStage, Future or Uni.");
        forbid(
                Modifier.isPrivate(method.flags()),
                "has no effect, because the method is private. Make it package-private or public.");
        forbid(pooled.type().isInterface(), "has no effect on an interface. Put it on the method of the bean class.");
        forbid(
                method.returnType().name().equals(DotName.createSimple(Future.class)) && endpoints.isEndpoint(method),
                "would answer with the Future itself, because REST does not wait for one. Return CompletionStage or Uni.");
        forbid(
                pooled.afterCommit() && !isVoid,
                "cannot have afterCommit, because a caller that waited for the result would never commit. Return void.");
        forbid(
                CALLED_FOR_EFFECT.stream().anyMatch(method::hasDeclaredAnnotation),
                "cannot apply to a producer, initializer or life-cycle method. Move the work to another method, and call that.");
    }

    private void checkNeighbours() {
        inEffect(OTHER_DISPATCHERS)
                .forEach(
                        other -> violations.add(
                                "conflicts with " + other
                                        + ", which also chooses the thread. Remove one. For virtual threads, set the pool's threads=virtual."));
        inEffect(REACTIVE_SESSIONS)
                .forEach(other -> violations.add("conflicts with " + other
                        + ", which needs the event loop. Remove @Pooled, or use Hibernate ORM with @Transactional."));
        forbid(
                nearest(TRANSACTIONAL)
                        .filter(transactional -> has(transactional, "value", "MANDATORY"))
                        .isPresent(),
                "conflicts with @Transactional(MANDATORY), because a task never joins its caller's transaction. Use plain @Transactional.");
    }

    private void checkScheduling() {
        forbid(
                pooled.attempts() < 0,
                "has attempts = " + pooled.attempts() + ". Give the number of attempts in all, or 0 for the default.");
        forbid(
                (pooled.attempts() > 1 || (pooled.isDurable() && pooled.attempts() == 0))
                        && nearest(RETRY).isPresent(),
                "has both attempts and @Retry, which would multiply. Remove one; on a durable method, set attempts = 1 to keep @Retry.");
        forbid(
                pooled.keyPositions().size() > 1,
                "has more than one @PoolKey. Keep one, or make the key one parameter, such as a record of both.");
        forbid(
                pooled.keyPositions().stream()
                        .anyMatch(position -> method.parameterType(position).kind() == Type.Kind.ARRAY),
                "has a @PoolKey on an array, and two arrays are never equal. Use a List, a record or a String.");
    }

    private void checkCallersThatNeedTheResult() {
        forbid(
                INCOMING.stream().anyMatch(method::hasDeclaredAnnotation),
                "would have each @Incoming message acknowledged before the work is done. Return CompletionStage<Void> or Uni<Void>.");
        forbid(
                schedules().anyMatch(schedule -> has(schedule, "concurrentExecution", "SKIP")),
                "would make @Scheduled(concurrentExecution = SKIP) skip nothing, because each run seems to end at once. Return CompletionStage<Void> or Uni<Void>.");
        forbid(
                endpoints.takesUpload(method),
                "would find its upload gone, because that is deleted when the request ends. Return CompletionStage<Void> or Uni<Void> for the request to wait for, or pass the content or a file that you have moved.");
        forbid(
                endpoints.isEndpoint(method) && endpoints.isValidated(method),
                "would answer 204 to invalid input, because validation runs on the pool. Validate in the REST method, and have it call a @Pooled one.");
    }

    private void forbid(boolean violated, String violation) {
        if (violated) {
            violations.add(violation);
        }
    }

    private Stream<String> inEffect(Set<DotName> annotations) {
        return annotations.stream()
                .filter(name -> nearest(name).isPresent())
                .map(name -> "@" + name.withoutPackagePrefix());
    }

    private Optional<AnnotationInstance> nearest(DotName name) {
        return Optional.ofNullable(method.declaredAnnotation(name))
                .or(() -> Optional.ofNullable(method.declaringClass().declaredAnnotation(name))
                        .filter(onClass -> reachesDownFromClass(name)));
    }

    /** On a class, reactive sessions apply only to methods that return a Uni, and virtual threads to entry points. */
    private boolean reachesDownFromClass(DotName annotation) {
        if (annotation.toString().equals(RunOnVirtualThread.class.getName())) {
            return method.declaringClass().hasDeclaredAnnotation(Annotations.POOLED);
        }
        return !Modifier.isStatic(method.flags())
                && (!REACTIVE_SESSIONS.contains(annotation)
                        || method.returnType().name().equals(UNI));
    }

    private Stream<AnnotationInstance> schedules() {
        AnnotationInstance several = method.declaredAnnotation(SCHEDULES);
        return several == null
                ? Stream.ofNullable(method.declaredAnnotation(SCHEDULED))
                : Stream.of(several.value().asNestedArray());
    }

    private static boolean has(AnnotationInstance annotation, String member, String constant) {
        AnnotationValue value = annotation.value(member);
        return value != null && value.asEnum().equals(constant);
    }
}
