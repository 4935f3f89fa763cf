package dev.pooled.runtime.scheduler;

/** Lets a task be in one more list than that of its state. */
final class TaskEntry extends IntrusiveList.Node<TaskEntry> {
    final Task task;

    TaskEntry(Task task) {
        this.task = task;
    }
}
