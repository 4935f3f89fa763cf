package dev.pooled.runtime.scheduler;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list whose elements hold the links, so that adding and removing neither allocate nor search. An
 * element is in one list at most.
 */
class IntrusiveList<N extends IntrusiveList.Node<N>> {

    /** An element. */
    abstract static class Node<N extends Node<N>> {

        @Nullable
        IntrusiveList<N> list;

        @Nullable
        N previous;

        @Nullable
        N next;
    }

    private @Nullable N first;
    private @Nullable N last;
    private int size;

    /**
     * Takes a node out of its list and appends it to the target, if there is one. A node that is in the target keeps
     * its place. This calls no other method, so a {@link StackOverflowError} cannot leave it half done.
     */
    static <N extends Node<N>> void move(N node, @Nullable IntrusiveList<N> target) {
        IntrusiveList<N> source = node.list;
        if (source == target) {
            return;
        }
        if (source != null) {
            if (node.previous == null) {
                source.first = node.next;
            } else {
                node.previous.next = node.next;
            }
            if (node.next == null) {
                source.last = node.previous;
            } else {
                node.next.previous = node.previous;
            }
            source.size--;
        }
        node.list = target;
        node.previous = null;
        node.next = null;
        if (target != null) {
            if (target.last == null) {
                target.first = node;
            } else {
                node.previous = target.last;
                target.last.next = node;
            }
            target.last = node;
            target.size++;
        }
    }

    static <N extends Node<N>> void moveToEnd(N node) {
        IntrusiveList<N> list = node.list;
        move(node, null);
        move(node, list);
    }

    int size() {
        return size;
    }

    @Nullable
    N first() {
        return first;
    }

    @Nullable
    N last() {
        return last;
    }

    List<N> toList() {
        List<N> nodes = new ArrayList<>(size);
        for (N node = first; node != null; node = node.next) {
            nodes.add(node);
        }
        return nodes;
    }
}
