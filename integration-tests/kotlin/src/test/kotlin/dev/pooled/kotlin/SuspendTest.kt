package dev.pooled.kotlin

import dev.pooled.Pooled
import io.quarkus.test.QuarkusUnitTest
import jakarta.enterprise.context.ApplicationScoped
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.RegisterExtension

class SuspendTest {
    @ApplicationScoped
    class Work {
        @Pooled
        suspend fun wrong() = yield()
    }

    @Test
    fun theBuildNamesTheWaysOut(): Unit = throw AssertionError("The build should have failed")

    companion object {
        @JvmField
        @RegisterExtension
        val APP: QuarkusUnitTest =
            QuarkusUnitTest().withApplicationRoot { it.addClass(Work::class.java) }.assertException {
                assertThat(it)
                    .hasMessageContainingAll("Work#wrong cannot apply to a suspend function", "asCoroutineDispatcher()", "await()")
                    .hasMessageNotContaining("cannot return")
            }
    }
}
