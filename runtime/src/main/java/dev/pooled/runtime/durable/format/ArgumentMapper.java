package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Jackson mapper whose settings are part of the stored format, and what it has learned of the application's classes. */
final class ArgumentMapper {

    private final ObjectMapper mapper;
    private final FormerNames formerNames = new FormerNames();
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();
    private final Map<Type, ObjectWriter> writers = new ConcurrentHashMap<>();
    private final Map<Class<?>, List<Field>> fields = new ConcurrentHashMap<>();

    /** Takes a new mapper over. Its own modules come last, so that they decide how the JDK's types are written. */
    ArgumentMapper(ObjectMapper mapper) {
        this.mapper = mapper.setConfig(
                        mapper.getDeserializationConfig().withInsertedAnnotationIntrospector(formerNames))
                .registerModules(
                        new Jdk8Module().configureReadAbsentAsNull(true),
                        new JavaTimeModule(),
                        new ExactJdkTypes(),
                        new ExactJsonTrees(),
                        new SimpleModule("checks")
                                .setSerializerModifier(new ReadableProperties(mapper))
                                .setDeserializerModifier(new ReadCheck.SortedSets()))
                .setPolymorphicTypeValidator(
                        BasicPolymorphicTypeValidator.builder().build())
                .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
                        SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE);
        // An absent field comes back as null, and JSON's null as one of these that is empty.
        Stream.concat(ParameterFormat.OPTIONALS.stream(), Stream.of(JsonNode.class))
                .forEach(type -> mapper.configOverride(type)
                        .setIncludeAsProperty(JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, null)));
    }

    ObjectReader readerFor(Type type) {
        return readers.computeIfAbsent(type, any -> mapper.readerFor(mapper.constructType(type)));
    }

    ObjectWriter writerFor(Type type) {
        return writers.computeIfAbsent(type, any -> mapper.writerFor(mapper.constructType(type)));
    }

    /** Whether a class that has been read gives this as an earlier name of a field, an enum constant or a subtype. */
    boolean isFormerName(String name) {
        return formerNames.contains(name);
    }

    /** The fields that have to come back. Those that the JDK declares are out of reach. */
    List<Field> storedFieldsOf(Class<?> type) {
        return fields.computeIfAbsent(type, this::findStoredFields);
    }

    private List<Field> findStoredFields(Class<?> type) {
        Class<?> mixIn = mapper.getDeserializationConfig().findMixInClassFor(type);
        List<Field> stored = Stream.<Class<?>>iterate(type, each -> !ExactJdkTypes.isOfJdk(each), Class::getSuperclass)
                .flatMap(each -> Stream.of(each.getDeclaredFields()))
                .filter(field ->
                        !Modifier.isStatic(field.getModifiers()) && !Modifier.isTransient(field.getModifiers()))
                .filter(field -> !IgnoredProperties.includes(
                        Stream.<Class<?>>of(type, mixIn).filter(Objects::nonNull), field))
                .filter(field -> !field.getType().isAnnotationPresent(JsonIgnoreType.class))
                .toList();
        stored.forEach(field -> field.setAccessible(true));
        return stored;
    }

    /** Leaves out what a getter computes, which has no place to be read into. */
    private static final class ReadableProperties extends BeanSerializerModifier {

        private static final long serialVersionUID = 1L;

        private final ObjectMapper mapper;

        ReadableProperties(ObjectMapper mapper) {
            this.mapper = mapper;
        }

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
            Set<String> readable =
                    mapper.getDeserializationConfig().introspect(bean.getType()).findProperties().stream()
                            .filter(BeanPropertyDefinition::couldDeserialize)
                            .map(BeanPropertyDefinition::getName)
                            .collect(Collectors.toSet());
            properties.removeIf(property ->
                    property.getMember() instanceof AnnotatedMethod && !readable.contains(property.getName()));
            return properties;
        }
    }
}
