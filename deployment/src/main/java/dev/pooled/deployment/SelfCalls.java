package dev.pooled.deployment;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.jandex.MethodInfo;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Finds calls on {@code this}. A call through an injected reference to the same bean is asynchronous in Spring too. */
final class SelfCalls {

    /** A call of the target, from the method of that name in the same class. */
    record Call(String caller, MethodInfo target) {
        @Override
        public String toString() {
            return Annotations.nameOf(target.declaringClass()) + "#" + caller + " calls " + Annotations.nameOf(target);
        }
    }

    private SelfCalls() {}

    static Set<Call> to(List<MethodInfo> targets, List<ClassReader> classes) {
        Map<String, MethodInfo> bySignature = new HashMap<>();
        Set<String> owners = new HashSet<>();
        for (MethodInfo target : targets) {
            String owner = target.declaringClass().name().toString('/');
            owners.add(owner);
            bySignature.put(owner + "." + target.name() + target.descriptor(), target);
        }
        Set<Call> calls = new HashSet<>();
        for (ClassReader code : classes) {
            if (owners.contains(code.getClassName())) {
                ClassNode type = Bytecode.parse(code);
                type.methods.stream()
                        .filter(caller -> (caller.access & (Opcodes.ACC_STATIC | Opcodes.ACC_BRIDGE)) == 0)
                        .forEach(caller -> collect(type, caller, bySignature, calls));
            }
        }
        return calls;
    }

    private static void collect(ClassNode type, MethodNode caller, Map<String, MethodInfo> targets, Set<Call> calls) {
        for (AbstractInsnNode instruction : caller.instructions) {
            MethodInfo target = null;
            int operandsAboveReceiver = 0;
            if (instruction instanceof MethodInsnNode call && call.getOpcode() == Opcodes.INVOKEVIRTUAL) {
                target = targets.get(call.owner + "." + call.name + call.desc);
                operandsAboveReceiver = Type.getArgumentCount(call.desc);
            } else if (instruction instanceof InvokeDynamicInsnNode reference
                    && Type.getArgumentCount(reference.desc) == 1
                    && reference.bsmArgs.length > 1
                    && reference.bsmArgs[1] instanceof Handle handle) {
                target = targets.get(handle.getOwner() + "." + handle.getName() + handle.getDesc());
            }
            if (target != null && isOnThis(type, caller, instruction, operandsAboveReceiver)) {
                calls.add(new Call(Bytecode.sourceName(caller.name), target));
            }
        }
    }

    private static boolean isOnThis(
            ClassNode type, MethodNode caller, AbstractInsnNode call, int operandsAboveReceiver) {
        try {
            Frame<SourceValue> frame = new Analyzer<>(new SourceInterpreter())
                    .analyze(type.name, caller)[caller.instructions.indexOf(call)];
            return frame != null
                    && frame.getStack(frame.getStackSize() - 1 - operandsAboveReceiver).insns.stream()
                            .anyMatch(source -> source instanceof VarInsnNode load && load.var == 0);
        } catch (AnalyzerException e) {
            throw new IllegalStateException("Could not analyse " + type.name + "." + caller.name, e);
        }
    }
}
