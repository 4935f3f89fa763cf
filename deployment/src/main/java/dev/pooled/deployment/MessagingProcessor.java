package dev.pooled.deployment;

import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.config.KafkaDefaults;
import dev.pooled.runtime.messaging.Channels;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.RunTimeConfigurationDefaultBuildItem;
import jakarta.inject.Singleton;

/** Fits the pools to Quarkus Messaging, if that is there. */
class MessagingProcessor {

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    void describeChannels(
            Capabilities capabilities,
            BeanArchiveIndexBuildItem archive,
            ApplicationCodeBuildItem code,
            PoolUsersBuildItem poolUsers,
            PooledRecorder recorder,
            BuildProducer<SyntheticBeanBuildItem> synthetic,
            BuildProducer<RunTimeConfigurationDefaultBuildItem> defaults) {
        if (!capabilities.isPresent(Capability.MESSAGING)) {
            return;
        }
        ChannelGraph graph = new ChannelGraph(archive.getIndex());
        synthetic.produce(SyntheticBeanBuildItem.configure(Channels.class)
                .scope(Singleton.class)
                .supplier(recorder.channels(graph.channels(code)))
                .done());
        graph.readers()
                .filter(reader -> poolUsers.contains(Annotations.classOf(reader.target())))
                .flatMap(reader -> graph.upstreamOf(Annotations.valueOf(reader)).stream())
                .distinct()
                .forEach(channel -> defaults.produce(
                        new RunTimeConfigurationDefaultBuildItem(KafkaDefaults.mayLeadToPoolKey(channel), "true")));
    }
}
