package dev.pooled.runtime;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.pooled");

    @Test
    void theApiKnowsNothingOfTheRuntime() {
        noClasses()
                .that()
                .resideInAPackage("dev.pooled")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.pooled.runtime..")
                .check(CODE);
    }

    @ParameterizedTest
    @CsvSource({"base, base", "scheduler, [base|scheduler]", "engine, [base|scheduler|engine]"})
    void theLowestLayersNeedOnlyTheJdkTheApiAndThoseBelow(String layer, String allowed) {
        classes()
                .that()
                .resideInAPackage("..runtime." + layer)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "java..",
                        "dev.pooled",
                        "..runtime." + allowed,
                        "org.jspecify..",
                        "com.google.errorprone.annotations..",
                        "")
                .check(CODE);
    }

    @ParameterizedTest
    @CsvSource({"io.quarkus.arc.impl.., ..invoke.arc", "io.vertx.core.impl.., ..runtime.vertx"})
    void theInsidesOfALibraryAreUsedInOnePackage(String insides, String user) {
        noClasses()
                .that()
                .resideOutsideOfPackage(user)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(insides)
                .check(CODE);
    }

    @Test
    void importsGoOneWay() {
        slices().matching("dev.pooled.(**)").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void nothingImportsTheRecorder() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.PooledRecorder.*")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(PooledRecorder.class)
                .check(CODE);
    }

    @ParameterizedTest
    @CsvSource({
        "io.micrometer.., micrometer\\..*|StoredMeters",
        "io.agroal.., durable\\..*|AgroalConnections",
        "com.fasterxml.jackson.., durable\\..*",
        "jakarta.transaction.., Jta\\w+",
        "com.arjuna.., Jta\\w+",
        "io.quarkus.security.., IdentityCarrier",
        "io.opentelemetry.., TraceCarrier",
        "io.vertx.., Vertx\\w+|Gate|ChannelGates|EventBusRelay|endpoint\\..*",
        "io.grpc.., GrpcCalls",
        "org.hibernate.., HibernateReactiveTransactions",
        "jakarta.ws.rs.., rest\\..*",
        "org.jboss.resteasy.., rest\\..*",
        "org.eclipse.microprofile.reactive.messaging.., Gate|ChannelGates|EventBusRelay|WithOwnNack",
        "io.quarkus.scheduler.., ScheduledJobs",
        "org.eclipse.microprofile.health.., PoolsHealthCheck"
    })
    void anOptionalDependencyStaysInClassesThatNothingImports(String library, String integration) {
        String itself = ".*\\.(" + integration + ")(\\$.*)?";
        noClasses()
                .that()
                .haveNameNotMatching(itself)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(itself)
                .check(CODE);
    }
}
