package dev.pooled;

import java.util.List;
import java.util.Map;

/**
 * A pool's unfinished tasks at one moment. A durable task is among them only while this replica has claimed it.
 *
 * @param counts how many are in each state, listed or not
 * @param oldest the oldest of each state, in the order of the states and then by age
 */
public record UnfinishedTasks(Map<UnfinishedTask.State, Integer> counts, List<UnfinishedTask> oldest) {}
