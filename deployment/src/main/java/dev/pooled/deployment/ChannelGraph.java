package dev.pooled.deployment;

import dev.pooled.runtime.messaging.Channels;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.ClassType;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;
import org.jboss.jandex.VoidType;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Which of the application's methods and fields read and write which channels of Quarkus Messaging. */
final class ChannelGraph {

    private static final String API = "org.eclipse.microprofile.reactive.messaging.";
    private static final DotName MESSAGE = DotName.createSimple(API + "Message");

    private final IndexView index;
    private final Collection<AnnotationInstance> incoming;
    private final Collection<AnnotationInstance> outgoing;
    private final List<AnnotationInstance> emitters;
    private final List<AnnotationInstance> injectedStreams;

    ChannelGraph(IndexView index) {
        this.index = index;
        this.incoming = index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Incoming"), index);
        this.outgoing = index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Outgoing"), index);
        Map<Boolean, List<AnnotationInstance>> injections =
                index.getAnnotations(DotName.createSimple(API + "Channel")).stream()
                        .collect(Collectors.partitioningBy(injection -> isEmitter(injection.target())));
        this.emitters = injections.getOrDefault(true, List.of());
        this.injectedStreams = injections.getOrDefault(false, List.of());
    }

    private static boolean isEmitter(AnnotationTarget injection) {
        Type type =
                switch (injection.kind()) {
                    case FIELD -> injection.asField().type();
                    case METHOD_PARAMETER -> injection.asMethodParameter().type();
                    default -> VoidType.VOID;
                };
        return type.name().toString().endsWith("Emitter");
    }

    Stream<AnnotationInstance> readers() {
        return Stream.concat(incoming.stream(), injectedStreams.stream());
    }

    Channels channels(ApplicationCodeBuildItem code) {

        Set<AnnotationTarget> producers =
                outgoing.stream().map(AnnotationInstance::target).collect(Collectors.toSet());
        Set<String> ofMessages = namesOf(
                incoming,
                method -> takesMessages(method.asMethod(), index)
                        && !(isAnsweredByMessaging(method.asMethod())
                                && needsOnlyTheInterface(method.asMethod(), code)));
        Set<String> ofProcessors = namesOf(incoming, producers::contains);
        Set<String> ofSubscribers = namesOf(incoming, method -> !producers.contains(method));
        ofProcessors.removeAll(ofMessages);
        ofSubscribers.removeAll(ofMessages);
        return new Channels(
                readers()
                        .map(Annotations::valueOf)
                        .distinct()
                        .collect(Collectors.toMap(name -> name, this::upstreamOf)),
                ofSubscribers,
                ofProcessors,
                namesOf(outgoing, method -> true).stream()
                        .filter(this::isGenerated)
                        .collect(Collectors.toSet()));
    }

    /** A channel that no method writes is a connector's or an emitter's. */
    private boolean isGenerated(String channel) {
        return upstreamOf(channel).stream()
                .allMatch(each -> targetsOf(each, outgoing).findAny().isPresent()
                        && targetsOf(each, emitters).findAny().isEmpty());
    }

    /** A channel, and all from which its messages may stem. */
    Set<String> upstreamOf(String channel) {
        Set<String> found = new HashSet<>();
        addUpstream(channel, found);
        return found;
    }

    /** A processor passes messages on, and so may a consumer whose class has an emitter. */
    private void addUpstream(String channel, Set<String> found) {
        if (found.add(channel)) {
            List<AnnotationTarget> processors = targetsOf(channel, outgoing).toList();
            List<ClassInfo> senders =
                    targetsOf(channel, emitters).map(Annotations::classOf).toList();
            namesOf(incoming, method -> processors.contains(method) || senders.contains(Annotations.classOf(method)))
                    .forEach(earlier -> addUpstream(earlier, found));
        }
    }

    private static Stream<AnnotationTarget> targetsOf(String channel, Collection<AnnotationInstance> annotations) {
        return annotations.stream()
                .filter(annotation -> Annotations.valueOf(annotation).equals(channel))
                .map(AnnotationInstance::target);
    }

    private static Set<String> namesOf(Collection<AnnotationInstance> channels, Predicate<AnnotationTarget> where) {
        return channels.stream()
                .filter(channel -> where.test(channel.target()))
                .map(Annotations::valueOf)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** A method with no parameter returns a subscriber or a processor. */
    private static boolean takesMessages(MethodInfo method, IndexView index) {
        return mentionsMessage(method.parametersCount() == 0 ? method.returnType() : method.parameterType(0), index);
    }

    /** Such a method has its message answered as if it took the payload. */
    private static boolean isAnsweredByMessaging(MethodInfo method) {
        AnnotationInstance acknowledgment = method.declaredAnnotation(API + "Acknowledgment");
        return acknowledgment != null
                && acknowledgment.value().asEnum().equals("POST_PROCESSING")
                && method.parametersCount() == 1
                && method.parameterType(0).name().equals(MESSAGE);
    }

    /** Not if it, or a method of its class that is no other consumer, casts the message to a connector's own class. */
    private boolean needsOnlyTheInterface(MethodInfo method, ApplicationCodeBuildItem code) {
        Set<String> otherConsumers = incoming.stream()
                .map(channel -> channel.target().asMethod())
                .filter(other -> other.declaringClass().equals(method.declaringClass()))
                .map(MethodInfo::name)
                .filter(name -> !name.equals(method.name()))
                .collect(Collectors.toSet());
        return code.classes().stream()
                .filter(type -> type.getClassName()
                        .equals(method.declaringClass().name().toString('/')))
                .flatMap(type -> Bytecode.parse(type).methods.stream())
                .filter(each -> !otherConsumers.contains(Bytecode.sourceName(each.name)))
                .flatMap(each -> Stream.of(each.instructions.toArray()))
                .noneMatch(this::castsMessage);
    }

    private boolean castsMessage(AbstractInsnNode instruction) {
        if (!(instruction instanceof TypeInsnNode cast)
                || (cast.getOpcode() != Opcodes.CHECKCAST && cast.getOpcode() != Opcodes.INSTANCEOF)
                || cast.desc.startsWith("[")
                || (cast.getPrevious() instanceof MethodInsnNode call && call.name.equals("unwrap"))) {
            return false;
        }
        Type type = ClassType.create(cast.desc.replace('/', '.'));
        return !type.name().equals(MESSAGE) && mentionsMessage(type, index);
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
