package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFilter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonView;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.lang.annotation.Annotation;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the Jackson annotations that say what a class is made of, and passes over those that say how it is shown, as
 * in a REST API. These may lose a value, and change for reasons that have nothing to do with stored calls.
 */
final class StructuralAnnotations extends JacksonAnnotationIntrospector {

    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> PRESENTATION = Set.of(
            JsonAutoDetect.class,
            JsonFilter.class,
            JsonFormat.class,
            JsonInclude.class,
            JsonNaming.class,
            JsonRawValue.class,
            JsonView.class);

    private final boolean usesAccessors;

    StructuralAnnotations(boolean usesAccessors) {
        this.usesAccessors = usesAccessors;
    }

    @Override
    protected <A extends Annotation> @Nullable A _findAnnotation(Annotated member, Class<A> type) {
        return PRESENTATION.contains(type) ? null : super._findAnnotation(member, type);
    }

    @Override
    public JsonProperty.@Nullable Access findPropertyAccess(Annotated member) {
        return null;
    }

    @Override
    public JsonIgnoreProperties.Value findPropertyIgnoralByName(MapperConfig<?> config, Annotated member) {
        return IgnoredProperties.inBothDirections(super.findPropertyIgnoralByName(config, member));
    }

    @Override
    public boolean hasIgnoreMarker(AnnotatedMember member) {
        return super.hasIgnoreMarker(member)
                && !(member instanceof AnnotatedMethod method
                        && method.getAnnotated().isAnnotationPresent(JsonIgnore.class)
                        && !IgnoredProperties.includes(Stream.of(method.getDeclaringClass()), method.getMember()));
    }

    /** The name of a subtype is kept apart from its properties, one of which may be a getter that only computes it. */
    @Override
    public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated type) {
        JsonTypeInfo.Value info = super.findPolymorphicTypeInfo(config, type);
        boolean isProperty = info != null
                && (info.getInclusionType() == JsonTypeInfo.As.EXISTING_PROPERTY
                        || (info.getInclusionType() == JsonTypeInfo.As.PROPERTY && info.getIdVisible()));
        return info != null && isProperty
                ? info.withInclusionType(JsonTypeInfo.As.PROPERTY)
                        .withPropertyName("@type")
                        .withIdVisible(false)
                : info;
    }

    @Override
    public @Nullable PropertyName findNameForSerialization(Annotated member) {
        return member instanceof AnnotatedMethod && !usesAccessors ? null : super.findNameForSerialization(member);
    }

    @Override
    public @Nullable PropertyName findNameForDeserialization(Annotated member) {
        return member instanceof AnnotatedMethod && !usesAccessors ? null : super.findNameForDeserialization(member);
    }
}
