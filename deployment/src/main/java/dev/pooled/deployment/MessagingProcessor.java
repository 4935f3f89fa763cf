package dev.pooled.deployment;

import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.messaging.Channels;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;

/** Fits the drain to Quarkus Messaging, if that is there. */
class MessagingProcessor {

    private static final String API = "org.eclipse.microprofile.reactive.messaging.";
    private static final DotName MESSAGE = DotName.createSimple(API + "Message");

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    void consumers(
            Capabilities capabilities,
            BeanArchiveIndexBuildItem archive,
            List<PooledMethodBuildItem> methods,
            PooledRecorder recorder,
            BuildProducer<SyntheticBeanBuildItem> synthetic) {
        if (capabilities.isPresent(Capability.MESSAGING)) {
            Channels channels = findChannels(archive.getIndex(), new PoolUsers(archive.getImmutableIndex(), methods));
            synthetic.produce(SyntheticBeanBuildItem.configure(Channels.class)
                    .scope(Singleton.class)
                    .supplier(recorder.channels(channels))
                    .done());
        }
    }

    private static Channels findChannels(IndexView index, PoolUsers poolUsers) {
        Collection<AnnotationInstance> incoming =
                index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Incoming"), index);
        Collection<AnnotationInstance> outgoing =
                index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Outgoing"), index);
        Set<AnnotationTarget> consumers =
                incoming.stream().map(AnnotationInstance::target).collect(Collectors.toSet());
        Set<AnnotationTarget> producers =
                outgoing.stream().map(AnnotationInstance::target).collect(Collectors.toSet());

        // What a processor produces may reach a pool further on.
        Set<String> mayUsePools = namesOf(
                incoming,
                method -> producers.contains(method)
                        || poolUsers.contains(method.asMethod().declaringClass()));
        mayUsePools.addAll(namesOf(
                index.getAnnotations(DotName.createSimple(API + "Channel")),
                injection -> poolUsers.contains(classOf(injection))));

        Set<String> ofMessages = namesOf(incoming, method -> takesMessages(method.asMethod(), index));
        Set<String> ofProcessors = namesOf(incoming, producers::contains);
        Set<String> ofSubscribers = namesOf(incoming, method -> !producers.contains(method));
        ofProcessors.removeAll(ofMessages);
        ofSubscribers.removeAll(ofMessages);
        return new Channels(
                namesOf(incoming, any -> true),
                mayUsePools,
                ofSubscribers,
                ofProcessors,
                namesOf(outgoing, method -> !consumers.contains(method)));
    }

    private static Set<String> namesOf(Collection<AnnotationInstance> channels, Predicate<AnnotationTarget> where) {
        return channels.stream()
                .filter(channel -> where.test(channel.target()))
                .map(Annotations::valueOf)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static ClassInfo classOf(AnnotationTarget injection) {
        return switch (injection.kind()) {
            case FIELD -> injection.asField().declaringClass();
            case METHOD_PARAMETER -> injection.asMethodParameter().method().declaringClass();
            default -> injection.asMethod().declaringClass();
        };
    }

    /** A method with no parameter returns a subscriber or a processor. */
    private static boolean takesMessages(MethodInfo method, IndexView index) {
        return mentionsMessage(method.parametersCount() == 0 ? method.returnType() : method.parameterType(0), index);
    }

    private static boolean mentionsMessage(Type type, IndexView index) {
        if (type.kind() == Type.Kind.PARAMETERIZED_TYPE
                && type.asParameterizedType().arguments().stream()
                        .anyMatch(argument -> mentionsMessage(argument, index))) {
            return true;
        }
        boolean isClass =
                type.kind() != Type.Kind.PRIMITIVE && type.kind() != Type.Kind.ARRAY && type.kind() != Type.Kind.VOID;
        ClassInfo known = isClass ? index.getClassByName(type.name()) : null;
        return known != null
                && new Hierarchy(known, index)
                        .types().stream().anyMatch(each -> each.name().equals(MESSAGE));
    }
}
