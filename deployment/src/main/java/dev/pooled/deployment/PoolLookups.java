package dev.pooled.deployment;

import dev.pooled.Pools;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the pools that code names in calls such as {@code pools.get("io")}. */
final class PoolLookups {

    private static final String POOLS = org.objectweb.asm.Type.getInternalName(Pools.class);

    private PoolLookups() {}

    static Set<String> in(List<ClassReader> classes) {
        Set<String> names = new HashSet<>();
        for (ClassReader code : classes) {
            if (Bytecode.refersToAny(code, Set.of(POOLS))) {
                Bytecode.parse(code).methods.forEach(method -> collect(method, names));
            }
        }
        return names;
    }

    private static void collect(MethodNode method, Set<String> names) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof MethodInsnNode call
                    && call.owner.equals(POOLS)
                    && call.name.equals("get")
                    && call.getPrevious() instanceof LdcInsnNode constant
                    && constant.cst instanceof String name) {
                names.add(name);
            }
        }
    }
}
