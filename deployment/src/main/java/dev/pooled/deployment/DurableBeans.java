package dev.pooled.deployment;

import dev.pooled.TaskDecorator;
import io.quarkus.arc.processor.BeanInfo;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;

/** Finds the one bean on which a durable method's stored calls are run, and checks the rules that depend on the beans. */
final class DurableBeans {

    private static final DotName DECORATOR = DotName.createSimple(TaskDecorator.class);

    private final Collection<BeanInfo> beans;
    private final IndexView index;
    private final Map<String, PooledMethodBuildItem> byId = new HashMap<>();
    private final Set<String> problems = new TreeSet<>();

    DurableBeans(Collection<BeanInfo> beans, IndexView index) {
        this.beans = beans;
        this.index = index;
    }

    /** An alternative, such as a test's, goes before the bean that it extends. */
    Optional<BeanInfo> beanOf(PooledMethodBuildItem pooled) {
        List<BeanInfo> owners = beans.stream()
                .filter(bean -> bean.isClassBean()
                        && new Hierarchy(bean.getImplClazz(), index).methods().contains(pooled.method()))
                .toList();
        List<BeanInfo> alternatives =
                owners.stream().filter(BeanInfo::isAlternative).toList();
        List<BeanInfo> chosen = alternatives.isEmpty() ? owners : alternatives;
        if (chosen.size() > 1) {
            problems.add(pooled.describe() + " is durable and belongs to " + chosen.size()
                    + " beans, so a stored call would not say which to run on. Override it in each.");
        }
        return chosen.stream().findFirst();
    }

    void check(PooledMethodBuildItem pooled, String pool) {
        PooledMethodBuildItem other = byId.putIfAbsent(pooled.id(), pooled);
        if (other != null) {
            problems.add(pooled.describe() + " has the id " + pooled.id() + ", and so has " + other.describe()
                    + ". Give each its own, with @Pooled(id = ...).");
        }
        beans.stream()
                .filter(bean ->
                        bean.getTypes().stream().anyMatch(type -> type.name().equals(DECORATOR)))
                .filter(bean -> bean.getQualifier(Annotations.POOL_NAME)
                        .map(Annotations::valueOf)
                        .orElse(pool)
                        .equals(pool))
                .forEach(bean -> problems.add("The TaskDecorator "
                        + bean.getTarget().map(Annotations::nameOf).orElse("") + " covers the pool \""
                        + pool + "\", which has durable methods, and what it captures cannot be stored. "
                        + "Make it a TaskContextCarrier, or limit it to other pools with @PoolName."));
    }

    void throwProblems() {
        if (!problems.isEmpty()) {
            throw new DeploymentException(ProblemBuildItem.listing(problems));
        }
    }
}
