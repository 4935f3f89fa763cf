package dev.pooled.runtime.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A doubly linked list through the tasks themselves, so that adding and removing allocate and search nothing. */
final class TaskList {

    private @Nullable Task first;
    private @Nullable Task last;
    private int size;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    Task first() {
        return first;
    }

    /** Appends a task, taking it out of any list that it was in. */
    void add(Task task) {
        unlink(task);
        task.list = this;
        task.previous = last;
        task.next = null;
        if (last == null) {
            first = task;
        } else {
            last.next = task;
        }
        last = task;
        size++;
    }

    List<Task> toList() {
        List<Task> tasks = new ArrayList<>(size);
        for (Task task = first; task != null; task = task.next) {
            tasks.add(task);
        }
        return tasks;
    }

    static void unlink(Task task) {
        TaskList list = task.list;
        if (list == null) {
            return;
        }
        if (task.previous == null) {
            list.first = task.next;
        } else {
            task.previous.next = task.next;
        }
        if (task.next == null) {
            list.last = task.previous;
        } else {
            task.next.previous = task.previous;
        }
        list.size--;
        task.list = null;
        task.previous = null;
        task.next = null;
    }
}
