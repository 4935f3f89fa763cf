package dev.pooled.deployment;

import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.FieldInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.Type;
import org.jspecify.annotations.Nullable;

/** Finds what JSON could not bring back in a parameter's type, in its type arguments or in the fields of the application's classes. */
final class StorableTypes {

    private static final String JACKSON = "com.fasterxml.jackson.";
    private static final DotName TYPE_INFO = DotName.createSimple(JACKSON + "annotation.JsonTypeInfo");
    private static final DotName ENTITY = DotName.createSimple("jakarta.persistence.Entity");

    /** With one of these, the application has said how to read it. */
    private static final Set<DotName> CUSTOM = Annotations.names(
            JACKSON + "databind.annotation.JsonDeserialize",
            JACKSON + "annotation.JsonIgnore",
            JACKSON + "annotation.JsonValue");

    private static final Set<DotName> RESOURCES = Annotations.names(
            "java.lang.AutoCloseable",
            "java.util.Iterator",
            "java.util.concurrent.Future",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "io.smallrye.mutiny.Uni",
            "org.jboss.resteasy.reactive.multipart.FilePart",
            "org.jboss.resteasy.plugins.providers.multipart.MultipartInput",
            "org.jboss.resteasy.plugins.providers.multipart.InputPart",
            "io.vertx.ext.web.FileUpload",
            "jakarta.ws.rs.core.EntityPart");

    /** The abstract types of the JDK that Jackson has a class for. */
    private static final Set<DotName> READABLE = Annotations.names(
            "java.lang.Iterable",
            "java.lang.CharSequence",
            "java.util.Map",
            "java.util.Map$Entry",
            "java.util.Calendar",
            "java.util.TimeZone",
            "java.time.ZoneId",
            "java.nio.ByteBuffer",
            "java.nio.charset.Charset");

    private final IndexView application;
    private final IndexView all;
    private final Set<DotName> seen = new HashSet<>();

    /** The second index reads any class on demand. */
    StorableTypes(IndexView application, IndexView all) {
        this.application = application;
        this.all = all;
    }

    /** Each problem continues a sentence that names the parameter. */
    Stream<String> problemsOf(Type parameter) {
        return problemsOf(parameter, false);
    }

    /** In a field, a type variable stands for a type argument that has been checked already. */
    private Stream<String> problemsOf(Type type, boolean inField) {
        return switch (type.kind()) {
            case ARRAY -> problemsOf(type.asArrayType().elementType(), inField);
            case WILDCARD_TYPE -> problemsOf(type.asWildcardType().extendsBound(), inField);
            case PARAMETERIZED_TYPE ->
                Stream.concat(
                        problemsOfClass(type.name(), false),
                        type.asParameterizedType().arguments().stream()
                                .flatMap(argument -> problemsOf(argument, inField)));
            case CLASS -> problemsOfClass(type.name(), true);
            case TYPE_VARIABLE ->
                inField
                        ? Stream.empty()
                        : Stream.of("has the type variable " + type + ". Declare a class or a record.");
            default -> Stream.empty();
        };
    }

    private Stream<String> problemsOfClass(DotName name, boolean raw) {
        ClassInfo type = all.getClassByName(name);
        if (name.equals(DotName.OBJECT_NAME) || name.toString().equals("java.lang.Class")) {
            return Stream.of("has " + name.withoutPackagePrefix()
                    + ", and no class is ever chosen by a stored name. Declare a class, a record or an enum.");
        }
        if (type == null || type.isEnum() || withSupertypes(type).anyMatch(StorableTypes::isCustom)) {
            return Stream.empty();
        }
        String own = problemOf(type, raw);
        return own != null ? Stream.of("has " + Annotations.nameOf(type) + ", " + own) : problemsOfFields(type);
    }

    private @Nullable String problemOf(ClassInfo type, boolean raw) {
        List<ClassInfo> ancestors = withSupertypes(type).toList();
        Optional<AnnotationInstance> typeInfo = ancestors.stream()
                .flatMap(each -> Stream.ofNullable(each.declaredAnnotation(TYPE_INFO)))
                .findFirst();
        if (ancestors.stream().anyMatch(each -> each.hasDeclaredAnnotation(ENTITY))) {
            return "an entity, which would come back detached and out of date. Pass its id.";
        }
        if (ancestors.stream().anyMatch(each -> RESOURCES.contains(each.name()))) {
            return "a stream, an upload or the like, which is gone when the task runs. Store the content, and pass its id.";
        }
        if (raw && !type.typeParameters().isEmpty()) {
            return "without its type arguments. Give them, as in List<String>.";
        }
        if (typeInfo.filter(info -> info.value("use").asEnum().endsWith("CLASS"))
                .isPresent()) {
            return "which Jackson reads by a stored class name. Use @JsonTypeInfo(use = NAME) with @JsonSubTypes.";
        }
        return typeInfo.isEmpty() && lacksClass(type, ancestors)
                ? "which is abstract. Declare a class or a record, or add @JsonDeserialize, or @JsonTypeInfo(use = NAME) with @JsonSubTypes."
                : null;
    }

    /** A library's abstract type may have a Jackson module, so that is left to the check of each call. */
    private boolean lacksClass(ClassInfo type, List<ClassInfo> ancestors) {
        boolean known = isOfJdk(type)
                ? ancestors.stream().noneMatch(each -> READABLE.contains(each.name()))
                : isOfApplication(type);
        return known && Modifier.isAbstract(type.flags()) && !type.hasAnnotation(JACKSON + "annotation.JsonCreator");
    }

    private Stream<String> problemsOfFields(ClassInfo type) {
        if (!isOfApplication(type) || !seen.add(type.name()) || type.hasAnnotation(JACKSON + "annotation.JsonValue")) {
            return Stream.empty();
        }
        return Stream.of(
                        withSupertypes(type),
                        application.getAllKnownImplementations(type.name()).stream(),
                        subclassesIfNamed(type))
                .flatMap(types -> types)
                .filter(this::isOfApplication)
                .flatMap(each -> each.fields().stream())
                .filter(StorableTypes::isWritten)
                .flatMap(field -> problemsOf(field.type(), true)
                        .map(problem -> "has " + Annotations.nameOf(field) + ", which " + problem));
    }

    /** Only a type with {@code @JsonTypeInfo} can come back as a subclass. */
    private Stream<ClassInfo> subclassesIfNamed(ClassInfo type) {
        return type.hasDeclaredAnnotation(TYPE_INFO)
                ? application.getAllKnownSubclasses(type.name()).stream()
                : Stream.empty();
    }

    private static boolean isCustom(AnnotationTarget target) {
        return CUSTOM.stream().anyMatch(target::hasDeclaredAnnotation);
    }

    private static boolean isWritten(FieldInfo field) {
        return !Modifier.isStatic(field.flags())
                && !Modifier.isTransient(field.flags())
                && !field.isSynthetic()
                && !isCustom(field)
                && !field.hasAnnotation(TYPE_INFO)
                && field.declaringClass().methods().stream()
                        .filter(StorableTypes::isCustom)
                        .noneMatch(method -> method.name().matches("(?i)(get|set|is)?" + Pattern.quote(field.name())));
    }

    private static boolean isOfJdk(ClassInfo type) {
        return type.name().toString().startsWith("java.");
    }

    private boolean isOfApplication(ClassInfo type) {
        return !isOfJdk(type) && application.getClassByName(type.name()) != null;
    }

    private Stream<ClassInfo> withSupertypes(ClassInfo type) {
        return Stream.concat(
                Stream.of(type),
                Stream.concat(Stream.ofNullable(type.superName()), type.interfaceNames().stream())
                        .flatMap(name -> Stream.ofNullable(all.getClassByName(name)))
                        .flatMap(this::withSupertypes));
    }
}
