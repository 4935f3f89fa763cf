package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
