package dev.pooled.runtime.devui;

import dev.pooled.DurableTasks;
import dev.pooled.StoredTask;
import dev.pooled.TaskQuery;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.invoke.MethodSettings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stored tasks of one pool and state that contain a text, as the page lists and changes them. */
final class StoredTaskList {

    /** The database cannot search the tasks' JSON, so a filter reads this many. */
    static final int MAX_SEARCHED = 5_000;

    private static final int MAX_CHARS = 2_000;

    private final DurableTasks stored;
    private final Map<String, DurableCatalog.Entry> methods;
    private final String pool;
    private final TaskQuery query;
    private final String filter;

    StoredTaskList(
            DurableTasks stored,
            Map<String, DurableCatalog.Entry> methods,
            String pool,
            StoredTask.State state,
            String filter) {
        this.stored = stored;
        this.methods = methods;
        this.pool = pool;
        this.query = stored.query().pool(pool).state(state);
        this.filter = filter.strip().toLowerCase(Locale.ROOT);
    }

    Map<String, Object> first(int rows) {
        long all = query.count();
        List<StoredTask> found = all == 0 ? List.of() : filter.isEmpty() ? query.list(rows) : search();
        return Map.of(
                "total", filter.isEmpty() ? all : found.size(),
                "unsearched", filter.isEmpty() ? 0 : Math.max(all - MAX_SEARCHED, 0),
                "first", found.stream().limit(rows).map(this::describe).toList());
    }

    long retryAll() {
        return filter.isEmpty()
                ? query.retry()
                : search().stream()
                        .filter(task -> stored.retry(pool, task.id()))
                        .count();
    }

    long deleteAll() {
        return filter.isEmpty()
                ? query.delete()
                : search().stream()
                        .filter(task -> stored.delete(pool, task.id()))
                        .count();
    }

    private List<StoredTask> search() {
        return query.list(MAX_SEARCHED).stream()
                .filter(task -> Stream.of(
                                task.id(), task.method(), nameOf(task), task.arguments(), mdcOf(task), errorOf(task))
                        .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(filter)))
                .toList();
    }

    private Map<String, Object> describe(StoredTask task) {
        return Map.of(
                "id", task.id(),
                "method", nameOf(task),
                "key", Texts.truncate(keyOf(task), MAX_CHARS),
                "arguments", Texts.truncate(task.arguments(), MAX_CHARS),
                "mdc", Texts.truncate(mdcOf(task), MAX_CHARS),
                "attempts", task.attempts(),
                "due", task.due().toEpochMilli(),
                "lastError", errorOf(task));
    }

    private String nameOf(StoredTask task) {
        DurableCatalog.Entry method = methods.get(task.method());
        return method == null ? task.method() : MethodSettings.signatureOf(method.method());
    }

    /** Empty if the method has none, or the call was stored without it. */
    private String keyOf(StoredTask task) {
        DurableCatalog.Entry method = methods.get(task.method());
        if (method == null || method.keyPosition() == MethodCatalog.NO_KEY) {
            return "";
        }
        Map<?, ?> arguments = Replies.JSON.fromString(task.arguments(), Map.class);
        String name = method.parameterNames().get(method.keyPosition());
        return arguments.containsKey(name) ? Replies.JSON.toString(arguments.get(name), false) : "";
    }

    private static String mdcOf(StoredTask task) {
        return task.mdc().entrySet().stream().map(String::valueOf).sorted().collect(Collectors.joining(", "));
    }

    private static String errorOf(StoredTask task) {
        return Objects.requireNonNullElse(task.lastError(), "");
    }
}
