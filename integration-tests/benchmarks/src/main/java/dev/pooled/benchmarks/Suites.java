package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs the suites that the first argument lists, with commas. Further arguments are JMH's own options. */
public final class Suites {

    private static final String DEFAULTS = "-f 2 -wi 5 -w 1 -i 3 -r 1 -foe true";
    private static final String LOG_MANAGER = "org.jboss.logmanager.LogManager";

    private Suites() {}

    public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
        System.setProperty("java.util.logging.manager", LOG_MANAGER);
        String[] options = Arrays.copyOfRange(arguments, 1, arguments.length);
        for (String suite : arguments[0].split(",", -1)) {
            switch (suite) {
                case "tiny" -> run(options(options, TinyTasks.class));
                case "context" -> run(options(options, CallsWithContext.class));
                case "real" -> run(options(options, RealTasks.class));
                case "busy" -> withBusyCores(options(options, TinyTasks.class, RealTasks.class));
                case "interfaces" -> run(options(options, Interfaces.class, Overload.class));
                case "ordered" ->
                    run(options(options, OrderedWork.class, TinyKeyedTasks.class, KeyedReturnTypes.class));
                case "retries" -> run(options(options, Retrying.class));
                case "map" -> run(options(options, Mapping.class));
                case "durable" -> run(options(options, DurableWork.class));
                case "backlogs" -> run(options(options, HardBacklogs.class, KeyedDurableWork.class));
                case "storing" -> run(options(options, StoringCalls.class));
                case "replicas" -> run(options(options, Replicas.class));
                case "scale" -> run(scale(options(options, Scale.class)));
                case "advisor" -> AdvisorTrial.run();
                default ->
                    throw new IllegalArgumentException(
                            "There is no suite \"" + suite
                                    + "\". Choose from context, tiny, real, busy, interfaces, ordered, retries, map, durable, backlogs, storing, replicas, scale and advisor.");
            }
        }
        System.exit(0);
    }

    private static ChainedOptionsBuilder options(String[] given, Class<?>... benchmarks)
            throws CommandLineOptionException {
        List<String> arguments = new ArrayList<>(List.of(given));
        String[] defaults = DEFAULTS.split(" ", -1);
        for (int i = 0; i < defaults.length; i += 2) {
            if (!arguments.contains(defaults[i])) {
                arguments.addAll(List.of(defaults[i], defaults[i + 1]));
            }
        }
        ChainedOptionsBuilder options = new OptionsBuilder()
                .parent(new CommandLineOptions(arguments.toArray(String[]::new)))
                .mode(Mode.AverageTime)
                .timeUnit(NANOSECONDS)
                .addProfiler(GCProfiler.class)
                .addProfiler(Costs.class)
                // The peers' threads are no daemons, and JMH would wait for them after each fork.
                .jvmArgsPrepend(
                        "-Djava.util.logging.manager=" + LOG_MANAGER,
                        "-Xms2g",
                        "-Xmx2g",
                        "-XX:+AlwaysPreTouch",
                        "-Djmh.shutdownTimeout=0",
                        "-Djmh.shutdownTimeout.step=0");
        Stream.of(benchmarks).forEach(type -> options.include(Pattern.quote(type.getName() + ".")));
        return options;
    }

    private static ChainedOptionsBuilder scale(ChainedOptionsBuilder options) {
        return Runtime.version().feature() < 21
                ? options.exclude("virtual")
                : options.jvmArgsAppend(
                        "-Dquarkus.pooled.wide.threads=virtual", "-Dquarkus.pooled.wide.core-size=100000");
    }

    /** The other work runs in this JVM and the benchmarks in forks, so it is not counted as their CPU time. */
    private static void withBusyCores(ChainedOptionsBuilder options) throws RunnerException {
        AtomicBoolean done = new AtomicBoolean();
        Runnable work = Jobs.computing(Duration.ofMillis(1));
        for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
            Thread hog = new Thread(() -> {
                while (!done.get()) {
                    work.run();
                }
            });
            hog.setDaemon(true);
            hog.start();
        }
        run(options);
        done.set(true);
    }

    private static void run(ChainedOptionsBuilder options) throws RunnerException {
        Table.print(new Runner(options.build()).run());
    }
}
