package dev.pooled.kotlin

import dev.pooled.Pool
import dev.pooled.PoolKey
import dev.pooled.PoolName
import dev.pooled.Pooled
import io.quarkus.test.QuarkusUnitTest
import jakarta.enterprise.context.ApplicationScoped
import jakarta.inject.Inject
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.future.await
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.RegisterExtension
import java.util.concurrent.CompletableFuture

class FunctionsTest {
    @ApplicationScoped
    class Work(
        @param:PoolName("io") private val pool: Pool,
    ) {
        @Pooled("io")
        fun tell(
            @PoolKey key: String,
            listener: CompletableFuture<String>,
        ) {
            listener.complete("$key ${Thread.currentThread().name}")
        }

        @Pooled("io")
        fun thread(): CompletableFuture<String> = CompletableFuture.completedFuture(Thread.currentThread().name)

        suspend fun threadByAwait(): String = thread().await()

        suspend fun threadByDispatcher(): String = withContext(pool.asCoroutineDispatcher()) { Thread.currentThread().name }
    }

    @Inject
    lateinit var work: Work

    @Test
    fun plainFunctionsRunOnThePool() {
        val told = CompletableFuture<String>()
        work.tell("key", told)

        assertThat(told.join()).startsWith("key io-task-worker-")
        assertThat(work.thread().join()).startsWith("io-task-worker-")
    }

    @Test
    fun aSuspendFunctionHasTwoWaysToThePool() {
        assertThat(runBlocking { work.threadByAwait() }).startsWith("io-task-worker-")
        assertThat(runBlocking { work.threadByDispatcher() }).startsWith("io-task-worker-")
    }

    companion object {
        @JvmField
        @RegisterExtension
        val APP: QuarkusUnitTest = QuarkusUnitTest().withApplicationRoot { it.addClass(Work::class.java) }
    }
}
