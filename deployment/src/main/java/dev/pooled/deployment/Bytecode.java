package dev.pooled.deployment;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** What the bytecode checks share. */
public final class Bytecode {

    private static final int CLASS_CONSTANT = 7;
    private static final int FIELD_CONSTANT = 9;
    private static final int METHOD_CONSTANT = 10;
    private static final int INTERFACE_METHOD_CONSTANT = 11;

    private Bytecode() {}

    /** Whether a class refers to any of some others. This reads its constants only, so it is a cheap first sieve. */
    public static boolean refersToAny(ClassReader code, Set<String> internalNames) {
        char[] buffer = new char[code.getMaxStringLength()];
        for (int item = 1; item < code.getItemCount(); item++) {
            int offset = code.getItem(item);
            if (offset > 0
                    && code.readByte(offset - 1) == CLASS_CONSTANT
                    && internalNames.contains(code.readUTF8(offset, buffer))) {
                return true;
            }
        }
        return false;
    }

    /** The internal names of the classes whose methods, constructors or fields a class uses. */
    static Set<String> classesUsedBy(ClassReader code) {
        char[] buffer = new char[code.getMaxStringLength()];
        Set<String> called = new HashSet<>();
        for (int item = 1; item < code.getItemCount(); item++) {
            int offset = code.getItem(item);
            int kind = offset > 0 ? code.readByte(offset - 1) : 0;
            if (kind == FIELD_CONSTANT || kind == METHOD_CONSTANT || kind == INTERFACE_METHOD_CONSTANT) {
                called.add(code.readClass(offset, buffer));
            }
        }
        return called;
    }

    public static ClassNode parse(ClassReader code) {
        ClassNode node = new ClassNode();
        code.accept(node, ClassReader.SKIP_FRAMES);
        return node;
    }

    /** The method that the programmer sees: for a lambda, the one that it is written in. */
    public static String sourceName(String method) {
        return method.replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1");
    }
}
