package dev.pooled.runtime.vertx;

import static java.util.Objects.requireNonNull;

import java.util.AbstractMap;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map that is made at its first use. Threads that race for that may each make one, and all go on with the same. */
final class LazyMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {

    private final Supplier<ConcurrentMap<K, V>> factory;
    private final AtomicReference<ConcurrentMap<K, V>> made = new AtomicReference<>();

    LazyMap(Supplier<ConcurrentMap<K, V>> factory) {
        this.factory = factory;
    }

    private ConcurrentMap<K, V> map() {
        if (made.get() == null) {
            made.compareAndSet(null, factory.get());
        }
        return requireNonNull(made.get());
    }

    @Override
    public @Nullable V get(Object key) {
        return map().get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return map().containsKey(key);
    }

    @Override
    public @Nullable V put(K key, V value) {
        return map().put(key, value);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return map().putIfAbsent(key, value);
    }

    @Override
    public V computeIfAbsent(K key, Function<? super K, ? extends V> function) {
        return map().computeIfAbsent(key, function);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        return map().replace(key, value);
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return map().replace(key, expected, value);
    }

    @Override
    public @Nullable V remove(Object key) {
        return map().remove(key);
    }

    @Override
    public boolean remove(Object key, Object expected) {
        return map().remove(key, expected);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return map().entrySet();
    }
}
