package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notes the earlier names of fields, enum constants and subtypes as Jackson comes across their classes. */
final class FormerNames extends NopAnnotationIntrospector {

    private static final long serialVersionUID = 1L;

    private final Set<String> names = ConcurrentHashMap.newKeySet();

    boolean contains(String name) {
        return names.contains(name);
    }

    @Override
    public void findEnumAliases(MapperConfig<?> config, AnnotatedClass type, Enum<?>[] constants, String[][] aliases) {
        type.fields().forEach(this::note);
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated type) {
        JsonSubTypes subtypes = type.getAnnotation(JsonSubTypes.class);
        if (subtypes != null) {
            Stream.of(subtypes.value()).forEach(subtype -> Collections.addAll(names, subtype.names()));
        }
        return null;
    }

    @Override
    public @Nullable List<PropertyName> findPropertyAliases(Annotated member) {
        note(member);
        return null;
    }

    private void note(Annotated member) {
        JsonAlias alias = member.getAnnotation(JsonAlias.class);
        if (alias != null) {
            Collections.addAll(names, alias.value());
        }
    }
}
