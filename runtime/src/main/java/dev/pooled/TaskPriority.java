package dev.pooled;

/**
 * Which of a pool's waiting tasks start first. While lower priorities are passed over, every 16th start goes to one of
 * their tasks. Among the tasks of one key, order goes before priority.
 */
public enum TaskPriority {
    /** Before all others. */
    HIGH,
    /** The default. */
    NORMAL,
    /** After all others, and the first to be dropped under {@code discard-oldest}. */
    LOW
}
