package dev.pooled.deployment;

import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.messaging.Consumers;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.jandex.AnnotationInstance;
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
            PooledRecorder recorder,
            BuildProducer<SyntheticBeanBuildItem> synthetic) {
        if (capabilities.isMissing(Capability.MESSAGING)) {
            return;
        }
        IndexView index = archive.getIndex();
        Set<String> ofPayloads = new HashSet<>();
        Set<String> ofMessages = new HashSet<>();
        for (AnnotationInstance incoming :
                index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Incoming"), index)) {
            MethodInfo method = incoming.target().asMethod();
            // A method with no parameter returns a subscriber or a processor.
            Type consumed = method.parametersCount() == 0 ? method.returnType() : method.parameterType(0);
            (mentionsMessage(consumed, index) ? ofMessages : ofPayloads).add(Annotations.valueOf(incoming));
        }
        Set<String> fedByMethods =
                index.getAnnotationsWithRepeatable(DotName.createSimple(API + "Outgoing"), index).stream()
                        .map(Annotations::valueOf)
                        .collect(Collectors.toSet());
        synthetic.produce(SyntheticBeanBuildItem.configure(Consumers.class)
                .scope(Singleton.class)
                .supplier(recorder.consumers(ofPayloads, ofMessages, fedByMethods))
                .done());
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
