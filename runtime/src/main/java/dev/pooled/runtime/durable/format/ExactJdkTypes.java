package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.AbstractTypeResolver;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.StdScalarSerializer;
import java.io.IOException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Writes the types of the JDK that Jackson would round, move to another time zone or put in another order. */
@SuppressWarnings("JavaUtilDate")
final class ExactJdkTypes extends SimpleModule {

    private static final long serialVersionUID = 1L;

    private static final List<String> JDK_PACKAGES = List.of("java.", "javax.xml.", "jdk.", "sun.", "com.sun.org.");

    ExactJdkTypes() {
        super("exact JDK types");
        asText(
                Date.class,
                date -> Instant.ofEpochMilli(date.getTime()).toString(),
                text -> Date.from(Instant.parse(text)));
        asText(Timestamp.class, time -> time.toInstant().toString(), text -> Timestamp.from(Instant.parse(text)));
        asLocalText(java.sql.Date.class, java.sql.Date::valueOf, java.sql.Date::new);
        asLocalText(Time.class, Time::valueOf, Time::new);
        asText(Calendar.class, ExactJdkTypes::textOf, ExactJdkTypes::calendarOf);
        asText(GregorianCalendar.class, ExactJdkTypes::textOf, ExactJdkTypes::calendarOf);
        addAbstractTypeMapping(Set.class, LinkedHashSet.class);
    }

    static boolean isOfJdk(Class<?> type) {
        return type.isPrimitive() || JDK_PACKAGES.stream().anyMatch(type.getName()::startsWith);
    }

    @Override
    public void setupModule(SetupContext context) {
        super.setupModule(context);
        context.addAbstractTypeResolver(new AbstractTypeResolver() {
            @Override
            public @Nullable JavaType findTypeMapping(DeserializationConfig config, JavaType type) {
                Class<?> ordered = type.hasRawClass(HashSet.class)
                        ? LinkedHashSet.class
                        : type.hasRawClass(HashMap.class) ? LinkedHashMap.class : null;
                return ordered == null ? null : config.constructSpecializedType(type, ordered);
            }
        });
    }

    /** These stand for a day or a time of day in any time zone, unless they were made from milliseconds. */
    private <T extends Date> void asLocalText(Class<T> type, Function<String, T> ofText, LongFunction<T> ofMillis) {
        asText(
                type,
                value -> ofText.apply(value.toString()).getTime() == value.getTime()
                        ? value.toString()
                        : Instant.ofEpochMilli(value.getTime()).toString(),
                text -> text.endsWith("Z") ? ofMillis.apply(Instant.parse(text).toEpochMilli()) : ofText.apply(text));
    }

    /** All that its {@code equals} compares. */
    private static String textOf(Calendar calendar) {
        return calendar.toInstant() + " " + calendar.getTimeZone().getID() + " " + calendar.getFirstDayOfWeek() + " "
                + calendar.getMinimalDaysInFirstWeek() + " " + calendar.isLenient() + " "
                + (calendar instanceof GregorianCalendar gregorian
                        ? gregorian.getGregorianChange().getTime()
                        : 0);
    }

    private static GregorianCalendar calendarOf(String text) {
        Iterator<String> parts = List.of(text.split(" ", -1)).iterator();
        Instant time = Instant.parse(parts.next());
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(parts.next()));
        calendar.setFirstDayOfWeek(Integer.parseInt(parts.next()));
        calendar.setMinimalDaysInFirstWeek(Integer.parseInt(parts.next()));
        calendar.setLenient(Boolean.parseBoolean(parts.next()));
        calendar.setGregorianChange(new Date(Long.parseLong(parts.next())));
        calendar.setTimeInMillis(time.toEpochMilli());
        return calendar;
    }

    private <T> void asText(Class<T> type, Function<T, String> write, Function<String, ? extends T> read) {
        addSerializer(type, new StdScalarSerializer<>(type) {
            @Override
            public void serialize(T value, JsonGenerator json, SerializerProvider provider) throws IOException {
                json.writeString(write.apply(value));
            }
        });
        addDeserializer(type, new StdScalarDeserializer<T>(type) {
            @Override
            public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
                return read.apply(json.getText());
            }
        });
    }
}
