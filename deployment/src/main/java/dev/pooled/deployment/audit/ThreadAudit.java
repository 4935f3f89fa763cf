package dev.pooled.deployment.audit;

import dev.pooled.deployment.Bytecode;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Scans bytecode for the calls and superclasses that make threads. */
final class ThreadAudit {

    private final Map<String, String> superclasses = new HashMap<>();
    private final Set<Finding> findings = new LinkedHashSet<>();

    private ThreadAudit() {}

    static List<Finding> of(List<ClassReader> classes) {
        ThreadAudit audit = new ThreadAudit();
        classes.forEach(code -> audit.superclasses.put(code.getClassName(), code.getSuperName()));
        classes.forEach(audit::scan);
        return audit.findings.stream()
                .sorted(Comparator.comparing(
                                (Finding finding) -> finding.place().replaceFirst("[$#].*", ""))
                        .thenComparingInt(Finding::line))
                .toList();
    }

    private void scan(ClassReader code) {
        Optional<ThreadMakers.Use> inherited = Stream.iterate(code.getSuperName(), Objects::nonNull, superclasses::get)
                .flatMap(ancestor -> ThreadMakers.subclassOf(ancestor).stream())
                .findFirst();
        if (inherited.isPresent() || Bytecode.refersToAny(code, ThreadMakers.CLASSES)) {
            ClassNode type = Bytecode.parse(code);
            inherited.ifPresent(use -> add(type, "", firstConstructorLine(type), use));
            type.methods.forEach(method -> scan(type, method));
        }
    }

    private void scan(ClassNode type, MethodNode method) {
        String place = "#" + Bytecode.sourceName(method.name);
        // The lines of the `new` expressions that are under way, since their arguments may span several.
        Deque<Integer> constructing = new ArrayDeque<>();
        int line = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            int here = line;
            if (instruction instanceof LineNumberNode number) {
                line = number.line;
            } else if (instruction instanceof TypeInsnNode && instruction.getOpcode() == Opcodes.NEW) {
                constructing.push(line);
            } else if (instruction instanceof MethodInsnNode call) {
                // A constructor call with no `new` is super(...), and the subclass is reported as such.
                Integer start = call.name.equals("<init>") ? constructing.poll() : Integer.valueOf(here);
                if (start != null) {
                    ThreadMakers.callOf(call.owner, call.name, call.desc)
                            .ifPresent(use -> add(type, place, start, use));
                }
            } else if (instruction instanceof InvokeDynamicInsnNode reference) {
                for (Object argument : reference.bsmArgs) {
                    if (argument instanceof Handle target) {
                        ThreadMakers.callOf(target.getOwner(), target.getName(), target.getDesc())
                                .ifPresent(use -> add(type, place, here, use));
                    }
                }
            }
        }
    }

    private static int firstConstructorLine(ClassNode type) {
        return type.methods.stream()
                .filter(method -> method.name.equals("<init>"))
                .flatMap(method -> Arrays.stream(method.instructions.toArray()))
                .filter(LineNumberNode.class::isInstance)
                .mapToInt(number -> ((LineNumberNode) number).line)
                .findFirst()
                .orElse(0);
    }

    private void add(ClassNode type, String member, int line, ThreadMakers.Use use) {
        String file = Objects.requireNonNullElse(type.sourceFile, "unknown source");
        findings.add(new Finding(type.name.replace('/', '.') + member, file, line, use.construct(), use.replacement()));
    }
}
