package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFilter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonView;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.lang.annotation.Annotation;
import java.util.Set;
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

    @Override
    protected <A extends Annotation> @Nullable A _findAnnotation(Annotated member, Class<A> type) {
        return PRESENTATION.contains(type) ? null : super._findAnnotation(member, type);
    }

    @Override
    public JsonProperty.@Nullable Access findPropertyAccess(Annotated member) {
        return null;
    }

    @Override
    public @Nullable PropertyName findNameForSerialization(Annotated member) {
        return member instanceof AnnotatedMethod ? null : super.findNameForSerialization(member);
    }

    @Override
    public @Nullable PropertyName findNameForDeserialization(Annotated member) {
        return member instanceof AnnotatedMethod ? null : super.findNameForDeserialization(member);
    }
}
