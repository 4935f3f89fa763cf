package dev.pooled.deployment;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.FieldInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds what can never work in a durable method, whose identity has only its caller's name and roles. Each violation
 * continues a sentence that begins with the method.
 */
final class StoredIdentityRules {

    private static final Set<DotName> PERMISSIONS =
            Annotations.names("io.quarkus.security.PermissionsAllowed", "io.quarkus.security.PermissionsAllowed$List");

    /** One of these on a method goes before any on its class. */
    private static final Set<DotName> OTHER_CHECKS = Annotations.names(
            "jakarta.annotation.security.RolesAllowed",
            "jakarta.annotation.security.PermitAll",
            "jakarta.annotation.security.DenyAll",
            "io.quarkus.security.Authenticated");

    private static final Set<DotName> TOKENS = Annotations.names(
            "org.eclipse.microprofile.jwt.JsonWebToken",
            "org.eclipse.microprofile.jwt.Claim",
            "io.quarkus.oidc.AccessTokenCredential",
            "io.quarkus.oidc.IdTokenCredential",
            "io.quarkus.oidc.RefreshToken",
            "io.quarkus.oidc.TokenIntrospection",
            "io.quarkus.oidc.UserInfo");

    private final MethodInfo method;
    private final IndexView index;

    StoredIdentityRules(PooledMethodBuildItem pooled, IndexView index) {
        this.method = pooled.method();
        this.index = index;
    }

    Stream<String> violations(List<ClassReader> classes) {
        boolean needsPermission = asksForPermission(method)
                || (OTHER_CHECKS.stream().noneMatch(method::hasDeclaredAnnotation)
                        && asksForPermission(method.declaringClass()));
        Stream<String> tokens = fieldsRead(classes).stream()
                .filter(StoredIdentityRules::isToken)
                .map(field ->
                        "is durable and reads " + Annotations.nameOf(field) + ", but tokens are never stored, so that "
                                + "would have no claims. Pass the claims that it needs as arguments.");
        return Stream.concat(
                needsPermission
                        ? Stream.of(
                                "is durable and has @PermissionsAllowed, but only the caller's name and roles are stored, so it "
                                        + "would always be forbidden. Move that to the method which calls it, or use @RolesAllowed.")
                        : Stream.empty(),
                tokens);
    }

    /** Directly, or through an annotation of the application's own. */
    private boolean asksForPermission(AnnotationTarget target) {
        return target.declaredAnnotations().stream().anyMatch(annotation -> {
            ClassInfo type = index.getClassByName(annotation.name());
            return PERMISSIONS.contains(annotation.name())
                    || (type != null && PERMISSIONS.stream().anyMatch(type::hasDeclaredAnnotation));
        });
    }

    private static boolean isToken(FieldInfo field) {
        Stream<Type> types = field.type().kind() == Type.Kind.PARAMETERIZED_TYPE
                ? field.type().asParameterizedType().arguments().stream()
                : Stream.of(field.type());
        return types.anyMatch(type -> TOKENS.contains(type.name()))
                || TOKENS.stream().anyMatch(field::hasDeclaredAnnotation);
    }

    /** By the method, its lambdas, and the methods of its class that these call. The bean may use a token in others. */
    private Set<FieldInfo> fieldsRead(List<ClassReader> classes) {
        Set<FieldInfo> fields = new LinkedHashSet<>();
        String owner = method.declaringClass().name().toString('/');
        classes.stream()
                .filter(code -> code.getClassName().equals(owner))
                .map(Bytecode::parse)
                .forEach(type -> collect(type, method.name() + method.descriptor(), new HashSet<>(), fields));
        return fields;
    }

    private void collect(ClassNode type, String signature, Set<String> visited, Set<FieldInfo> fields) {
        if (!visited.add(signature)) {
            return;
        }
        for (MethodNode code : type.methods) {
            if (signature.equals(code.name + code.desc)) {
                code.instructions.forEach(instruction -> follow(type, instruction, visited, fields));
            }
        }
    }

    private void follow(ClassNode type, AbstractInsnNode instruction, Set<String> visited, Set<FieldInfo> fields) {
        if (instruction instanceof FieldInsnNode read && read.owner.equals(type.name)) {
            new Hierarchy(method.declaringClass(), index)
                    .types().stream()
                            .flatMap(each -> Stream.ofNullable(each.field(read.name)))
                            .limit(1)
                            .forEach(fields::add);
        } else if (instruction instanceof MethodInsnNode call && call.owner.equals(type.name)) {
            collect(type, call.name + call.desc, visited, fields);
        } else if (instruction instanceof InvokeDynamicInsnNode lambda
                && lambda.bsmArgs.length > 1
                && lambda.bsmArgs[1] instanceof Handle handle
                && handle.getOwner().equals(type.name)) {
            collect(type, handle.getName() + handle.getDesc(), visited, fields);
        }
    }
}
