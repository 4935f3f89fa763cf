package dev.pooled.deployment;

import dev.pooled.RejectionHandler;
import dev.pooled.runtime.config.Converters;
import dev.pooled.runtime.config.KeyRules;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolNames;
import dev.pooled.runtime.config.PoolProfile;
import dev.pooled.runtime.config.PooledBuildConfig;
import dev.pooled.runtime.config.PooledConfigBuilder;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem;
import io.quarkus.deployment.IsProduction;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.deployment.builditem.RunTimeConfigBuilderBuildItem;
import io.quarkus.deployment.builditem.RunTimeConfigurationDefaultBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.logging.Logger;

/** Works out which pools the application has. */
class PoolsProcessor {

    private static final List<String> ALWAYS_THERE = List.of("common", "expensive");
    private static final Pattern PROFILE_FILE = Pattern.compile("application-(.+)\\.(?:properties|ya?ml)");

    @BuildStep
    DeclaredPoolsBuildItem declare(
            PooledBuildConfig buildConfig,
            ApplicationArchivesBuildItem archives,
            BuildProducer<ProblemBuildItem> problems) {
        SmallRyeConfig config = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class);
        Set<String> names = new TreeSet<>(ALWAYS_THERE);
        List<PoolNames.Mention> mentions = new ArrayList<>(mentionsInProfileFiles(archives));
        mentions.addAll(PoolNames.mentionedIn(config));
        mentions.stream()
                .filter(mention -> !mention.isOneOf(names))
                .forEachOrdered(mention -> names.add(mention.pool()));

        Map<String, PoolProfile> profiles = new TreeMap<>();
        for (String name : names) {
            profiles.put(name, PoolProfile.ofPool(name).orElse(PoolProfile.COMMON));
            // By name, because the build's mapping misses an environment variable that alone declares a pool with a
            // dash.
            Keys.firstOf(new Keys.Key(name, "profile").spellings(), config::getConfigValue)
                    .ifPresent(profile -> {
                        try {
                            profiles.put(name, Converters.choice(profile.getValue(), PoolProfile.class));
                        } catch (IllegalArgumentException e) {
                            problems.produce(new ProblemBuildItem(
                                    profile.getName() + "=" + profile.getValue() + " is not valid. " + e.getMessage()));
                        }
                    });
        }
        return new DeclaredPoolsBuildItem(profiles, buildConfig.defaultPool().strip());
    }

    /** A file such as {@code application-staging.properties} is no part of the build's own configuration. */
    private static List<PoolNames.Mention> mentionsInProfileFiles(ApplicationArchivesBuildItem archives) {
        List<String> profiles = new ArrayList<>();
        archives.getRootArchive()
                .accept(tree -> tree.walk(file -> {
                    Matcher match = PROFILE_FILE.matcher(file.getRelativePath("/"));
                    if (match.matches()) {
                        profiles.add(match.group(1));
                    }
                }));
        if (profiles.isEmpty()) {
            return List.of();
        }
        return PoolNames.mentionedIn(new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .addPropertiesSources()
                .addDiscoveredSources()
                .withProfiles(profiles)
                .build());
    }

    @BuildStep
    PoolCatalogBuildItem catalog(
            DeclaredPoolsBuildItem declared,
            List<PooledMethodBuildItem> methods,
            BeanArchiveIndexBuildItem beans,
            ApplicationCodeBuildItem code,
            BuildProducer<ProblemBuildItem> problems) {
        Set<String> usable = declared.usableNames();
        Set<String> referenced = new HashSet<>(ALWAYS_THERE);
        BiConsumer<String, String> refer = (pool, place) -> {
            if (usable.contains(pool)) {
                referenced.add(pool);
            } else {
                problems.produce(new ProblemBuildItem(place + " names no pool. " + PoolNames.remedy(pool, usable)));
            }
        };
        refer.accept(declared.defaultPool(), "quarkus.pooled.default-pool=" + declared.defaultPool());
        methods.stream()
                .filter(method -> !method.pool().isEmpty())
                .forEach(method -> refer.accept(method.pool(), method.describe()));
        for (AnnotationInstance qualifier : beans.getIndex().getAnnotations(Annotations.POOL_NAME)) {
            refer.accept(
                    Annotations.valueOf(qualifier),
                    Annotations.describe(qualifier) + " on " + Annotations.nameOf(qualifier.target()));
        }
        referenced.addAll(PoolLookups.in(code.classes()));

        Map<String, PoolProfile> profiles = new TreeMap<>(declared.profiles());
        referenced.forEach(pool -> PoolProfile.ofPool(pool).ifPresent(profile -> profiles.putIfAbsent(pool, profile)));
        Set<String> unreferenced = new HashSet<>(profiles.keySet());
        unreferenced.removeAll(referenced);
        lookAlikes(profiles.keySet()).forEach(problems::produce);
        return new PoolCatalogBuildItem(new PoolCatalog(
                profiles,
                declared.defaultPool(),
                unreferenced,
                keyedPools(methods, false, declared),
                keyedPools(methods, true, declared)));
    }

    private static Set<String> keyedPools(
            List<PooledMethodBuildItem> methods, boolean durable, DeclaredPoolsBuildItem declared) {
        return methods.stream()
                .filter(method -> !method.keyPositions().isEmpty() && method.isDurable() == durable)
                .map(method -> method.poolOr(declared.defaultPool()))
                .collect(Collectors.toSet());
    }

    @BuildStep
    void keepKeysApart(
            List<PooledMethodBuildItem> methods,
            DeclaredPoolsBuildItem declared,
            BuildProducer<ProblemBuildItem> problems) {
        Set<String> durable = keyedPools(methods, true, declared);
        methods.stream()
                .filter(method -> !method.keyPositions().isEmpty() && !method.isDurable())
                .filter(method -> durable.contains(method.poolOr(declared.defaultPool())))
                .forEach(method -> problems.produce(new ProblemBuildItem(method.describe()
                        + " has a @PoolKey, and so has a durable method of its pool. Tasks in memory cannot share keys with stored ones."
                        + " Make it durable too, or give it another pool.")));
    }

    @BuildStep
    RunTimeConfigBuilderBuildItem configure(
            PoolCatalogBuildItem pools,
            ValidationPhaseBuildItem beans,
            BuildProducer<RunTimeConfigurationDefaultBuildItem> defaults) {
        Keys.declaring(pools.catalog().names())
                .forEach((key, value) -> defaults.produce(new RunTimeConfigurationDefaultBuildItem(key, value)));
        // An empty name stands for a handler that serves all pools.
        Set<String> handled = beans.getContext().beans().withBeanType(RejectionHandler.class).stream()
                .map(handler -> handler.getQualifier(Annotations.POOL_NAME)
                        .map(Annotations::valueOf)
                        .orElse(""))
                .collect(Collectors.toSet());
        pools.catalog().names().stream()
                .filter(pool -> !handled.contains(pool) && !handled.contains(""))
                .forEach(pool -> defaults.produce(
                        new RunTimeConfigurationDefaultBuildItem(KeyRules.lacksHandlerKey(pool), "true")));
        return new RunTimeConfigBuilderBuildItem(PooledConfigBuilder.class);
    }

    /** Start-up warns of these too, and in dev mode and tests that follows at once. */
    @BuildStep(onlyIf = IsProduction.class)
    @Produce(ServiceStartBuildItem.class)
    void warnOfUnusedPools(PoolCatalogBuildItem pools) {
        pools.catalog().warnings().forEach(Logger.getLogger(PoolsProcessor.class)::warn);
    }

    private static Stream<ProblemBuildItem> lookAlikes(Set<String> names) {
        return names.stream().collect(Collectors.groupingBy(PoolNames::essence)).values().stream()
                .filter(alike -> alike.size() > 1)
                .map(alike -> new ProblemBuildItem("The pool names \"" + String.join("\" and \"", alike)
                        + "\" differ only in case or punctuation. Use one spelling in all keys, or rename one pool."));
    }
}
