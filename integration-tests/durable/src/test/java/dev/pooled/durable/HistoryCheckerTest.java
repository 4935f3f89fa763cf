package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class HistoryCheckerTest {

    @ParameterizedTest
    @CsvSource({
        "COMMITTED, '', 0, lost",
        "STORED, book announce, 0, lost",
        "MAYBE_COMMITTED, call, 0, lost",
        "COMMITTED, call book book confirm announce, 0, repeated",
        "NOTHING, book confirm confirm announce, 0, repeated",
        "ROLLED_BACK, book confirm announce, 0, ran without a commit",
        "MAYBE_COMMITTED, book confirm announce, 0, ran without a commit",
        "COMMITTED, call book confirm announce announce, 1, stranded"
    })
    void itFinds(History.Told told, String effects, int rowsLeft, String anomaly) {
        Map<String, Integer> written = Stream.of(effects.split(" "))
                .filter(effect -> !effect.isEmpty())
                .collect(Collectors.toMap(effect -> effect, effect -> 1, Integer::sum));

        assertThat(new History(Map.of(1L, told), Map.of(1L, written), rowsLeft).anomalies())
                .singleElement()
                .asString()
                .startsWith(anomaly);
    }

    private static KeyedHistory.Call committed(String kind, long call) {
        return new KeyedHistory.Call("p", kind, "k", call, true);
    }

    static Stream<Arguments> withKeysItFinds() {
        List<KeyedHistory.Call> two = List.of(committed("deliver", 1), committed("deliver", 2));
        KeyedHistory.Step first = new KeyedHistory.Step("deliver k", 1, 0);
        return Stream.of(
                Arguments.of(new KeyedHistory(two, List.of(first), List.of()), "lost"),
                Arguments.of(
                        new KeyedHistory(two, List.of(first, new KeyedHistory.Step("deliver k", 2, 0)), List.of()),
                        "overlapped"),
                Arguments.of(
                        new KeyedHistory(
                                two,
                                List.of(
                                        new KeyedHistory.Step("deliver k", 2, 0),
                                        new KeyedHistory.Step("deliver k", 1, 1)),
                                List.of()),
                        "out of order"),
                Arguments.of(
                        new KeyedHistory(List.of(), List.of(new KeyedHistory.Step("change k", 1, 0)), List.of()),
                        "lost update"),
                Arguments.of(
                        new KeyedHistory(List.of(committed("remind", 1)), List.of(), List.of()), "wrong reminders"),
                Arguments.of(
                        new KeyedHistory(
                                List.of(committed("remind", 1), committed("cancel", 2)), List.of(), List.of(1L)),
                        "wrong reminders"));
    }

    @ParameterizedTest
    @MethodSource
    void withKeysItFinds(KeyedHistory history, String anomaly) {
        assertThat(history.anomalies()).anyMatch(found -> found.startsWith(anomaly));
    }
}
