package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.ConstructorDetector;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.introspect.ClassIntrospector.MixInResolver;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways in which arguments are written and read. Each is made at its first use. */
public final class Mappers {

    private final Supplier<ObjectMapper> application;

    @GuardedBy("this")
    private @Nullable ArgumentMapper withModules;

    @GuardedBy("this")
    private @Nullable ArgumentMapper byFields;

    @GuardedBy("this")
    private @Nullable ObjectMapper ofFirstFormat;

    public Mappers(Supplier<ObjectMapper> application) {
        this.application = application;
    }

    /** Stores an object's fields, past its getters and setters. It takes nothing from the application's mapper. */
    synchronized ArgumentMapper byFields() {
        if (byFields == null) {
            ObjectMapper mapper = JsonMapper.builder()
                    .annotationIntrospector(new StructuralAnnotations(false))
                    .visibility(PropertyAccessor.GETTER, JsonAutoDetect.Visibility.NONE)
                    .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
                    .visibility(PropertyAccessor.SETTER, JsonAutoDetect.Visibility.NONE)
                    .constructorDetector(ConstructorDetector.USE_PROPERTIES_BASED)
                    .addModule(new ParameterNamesModule())
                    .build();
            byFields = new ArgumentMapper(mapper.registerModule(new StructuredMapKeys(mapper)));
        }
        return byFields;
    }

    /** Uses getters and setters, and what the application's modules, mix-ins and subtypes say, but none of its settings. */
    synchronized ArgumentMapper withModules() {
        if (withModules == null) {
            ObjectMapper theirs = application.get();
            var deserializers = new DefaultDeserializationContext.Impl(
                    theirs.getDeserializationContext().getFactory());
            withModules = new ArgumentMapper(new ObjectMapper(null, null, deserializers)
                    .setSerializerFactory(theirs.getSerializerFactory())
                    .setTypeFactory(theirs.getTypeFactory())
                    .setSubtypeResolver(theirs.getSubtypeResolver())
                    .setMixInResolver(new MixInsOf(theirs))
                    .setAnnotationIntrospectors(
                            structural(theirs.getSerializationConfig()),
                            structural(theirs.getDeserializationConfig())));
        }
        return withModules;
    }

    /** Keeps what modules have added, such as Kotlin's. */
    private static AnnotationIntrospector structural(MapperConfig<?> config) {
        return config.getAnnotationIntrospector().allIntrospectors().stream()
                .map(each ->
                        each.getClass() == JacksonAnnotationIntrospector.class ? new StructuralAnnotations(true) : each)
                .reduce(AnnotationIntrospector::pair)
                .orElseThrow();
    }

    private record MixInsOf(ObjectMapper mapper) implements MixInResolver {

        @Override
        public @Nullable Class<?> findMixInClassFor(Class<?> type) {
            return mapper.findMixInClassFor(type);
        }

        @Override
        public MixInsOf copy() {
            return this;
        }
    }

    /** Format 1 was written with the application's settings, less those that would lose data or trust a row's class names. */
    synchronized ObjectMapper ofFirstFormat() {
        if (ofFirstFormat == null) {
            ofFirstFormat = application
                    .get()
                    .copy()
                    .registerModule(
                            new SimpleModule("sets in order").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                    .deactivateDefaultTyping()
                    .setPolymorphicTypeValidator(
                            BasicPolymorphicTypeValidator.builder().build())
                    .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                    .disable(
                            DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                            DeserializationFeature.UNWRAP_ROOT_VALUE,
                            DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                            DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                            DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        }
        return ofFirstFormat;
    }
}
