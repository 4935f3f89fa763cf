package dev.pooled.deployment;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;

/** What the build needs to know about REST methods and their parameters. */
final class Endpoints {

    private static final DotName HTTP_METHOD = DotName.createSimple("jakarta.ws.rs.HttpMethod");
    private static final DotName VALID = DotName.createSimple("jakarta.validation.Valid");
    private static final DotName CONSTRAINT = DotName.createSimple("jakarta.validation.Constraint");
    private static final String DELETE_UPLOADS = "quarkus.http.body.delete-uploaded-files-on-end";

    private static final Set<DotName> FORM_FIELDS =
            Annotations.names("jakarta.ws.rs.FormParam", "org.jboss.resteasy.reactive.RestForm");

    /** These come from a request, wherever they are found. */
    private static final Set<DotName> UPLOADS = Annotations.names(
            "org.jboss.resteasy.reactive.multipart.FileUpload",
            "org.jboss.resteasy.reactive.server.multipart.MultipartFormDataInput",
            "org.jboss.resteasy.plugins.providers.multipart.MultipartFormDataInput",
            "org.jboss.resteasy.plugins.providers.multipart.MultipartInput",
            "io.vertx.ext.web.FileUpload",
            "jakarta.ws.rs.core.EntityPart");

    /** These do as a request's body or as a field of its form. */
    private static final Set<DotName> CONTENTS =
            Annotations.names("java.io.File", "java.nio.file.Path", "java.io.InputStream", "java.io.Reader");

    private final IndexView index;

    Endpoints(IndexView index) {
        this.index = index;
    }

    boolean isEndpoint(MethodInfo method) {
        return annotationsOf(method).anyMatch(annotation -> isMarked(annotation, HTTP_METHOD));
    }

    boolean isValidated(MethodInfo method) {
        return annotationsOf(method)
                .anyMatch(annotation -> annotation.name().equals(VALID) || isMarked(annotation, CONSTRAINT));
    }

    /** Whether a parameter holds content that is deleted or closed when the request ends. */
    boolean takesUpload(MethodInfo method) {
        boolean filesAreDeleted = ConfigProvider.getConfig()
                .getOptionalValue(DELETE_UPLOADS, Boolean.class)
                .orElse(true);
        boolean endpoint = isEndpoint(method);
        return method.parameters().stream().anyMatch(parameter -> {
            List<AnnotationInstance> annotations = declarationsOf(method).stream()
                    .flatMap(declared -> declared.parameters().get(parameter.position()).declaredAnnotations().stream())
                    .toList();
            boolean isBody = endpoint && annotations.stream().noneMatch(Endpoints::isFromRest);
            return (isBody && mentions(parameter.type(), CONTENTS))
                    || (filesAreDeleted && holdsFile(parameter.type(), annotations, new HashSet<>()));
        });
    }

    private boolean holdsFile(Type type, List<AnnotationInstance> annotations, Set<DotName> seen) {
        boolean isFormField = annotations.stream().anyMatch(annotation -> FORM_FIELDS.contains(annotation.name()));
        if (mentions(type, UPLOADS) || (isFormField && mentions(type, CONTENTS))) {
            return true;
        }
        ClassInfo form =
                type.kind() == Type.Kind.CLASS && seen.add(type.name()) ? index.getClassByName(type.name()) : null;
        return form != null
                && new Hierarchy(form, index)
                        .types().stream()
                                .flatMap(each -> each.fields().stream())
                                .filter(field ->
                                        field.declaredAnnotations().stream().anyMatch(Endpoints::isFromRest))
                                .anyMatch(field -> holdsFile(field.type(), field.declaredAnnotations(), seen));
    }

    private static boolean isFromRest(AnnotationInstance annotation) {
        return annotation.name().toString().matches("(jakarta\\.ws\\.rs|org\\.jboss\\.resteasy)\\..*");
    }

    private static boolean mentions(Type type, Set<DotName> names) {
        return switch (type.kind()) {
            case ARRAY -> mentions(type.asArrayType().elementType(), names);
            case PARAMETERIZED_TYPE ->
                type.asParameterizedType().arguments().stream().anyMatch(argument -> mentions(argument, names));
            default -> names.contains(type.name());
        };
    }

    /** REST and validation annotations are often on an interface. */
    private List<MethodInfo> declarationsOf(MethodInfo method) {
        return new Hierarchy(method.declaringClass(), index).declarationsOf(method);
    }

    private Stream<AnnotationInstance> annotationsOf(MethodInfo method) {
        return declarationsOf(method).stream().flatMap(declared -> declared.annotations().stream());
    }

    private boolean isMarked(AnnotationInstance annotation, DotName marker) {
        ClassInfo type = annotation.runtimeVisible() ? index.getClassByName(annotation.name()) : null;
        return type != null && type.hasDeclaredAnnotation(marker);
    }
}
