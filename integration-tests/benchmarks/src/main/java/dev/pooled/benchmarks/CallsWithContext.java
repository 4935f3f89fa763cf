package dev.pooled.benchmarks;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Tiny tasks whose caller has a trace and an identity, in an application with JTA. It needs the profile {@code all-context}. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class CallsWithContext {

    @Param({"POOLED", "MANAGED_EXECUTOR"})
    public Contender contender;

    @Param({"false", "true"})
    public boolean rolesAllowed;

    private Dispatch dispatch;

    @Setup
    @SuppressWarnings("MustBeClosedChecker")
    public void signIn(Caller caller) {
        Application.bean(CurrentIdentityAssociation.class)
                .setIdentity(QuarkusSecurityIdentity.builder()
                        .setPrincipal(new QuarkusPrincipal("caller"))
                        .addRole(QuarkusBeans.ROLE)
                        .build());
        GlobalOpenTelemetry.getTracer("benchmarks")
                .spanBuilder("request")
                .startSpan()
                .makeCurrent();
        QuarkusBeans beans = Application.bean(QuarkusBeans.class);
        if (contender == Contender.POOLED) {
            dispatch = rolesAllowed ? beans::pooledSecured : beans::pooledCommon;
        } else {
            dispatch = job -> beans.managed(true).supplyAsync(rolesAllowed ? () -> beans.secured(job) : job);
        }
    }

    private static Thread readTrace() {
        if (!Span.current().getSpanContext().isValid()) {
            throw new IllegalStateException("A task had no trace, so this run is refused");
        }
        return Thread.currentThread();
    }

    @Benchmark
    @OperationsPerInvocation(Caller.BURST)
    public void burstWithContext(Caller caller) {
        caller.burst(Caller.BURST, i -> dispatch.call(CallsWithContext::readTrace));
    }

    @Benchmark
    public void callAndJoinWithContext(Caller caller) {
        Caller.requireElsewhere(dispatch.call(CallsWithContext::readTrace).join());
    }
}
