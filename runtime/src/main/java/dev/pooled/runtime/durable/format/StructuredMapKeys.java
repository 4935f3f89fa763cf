package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.module.SimpleSerializers;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes a map's key as its JSON if it is a record, a list or the like. Jackson would write its {@code toString}. */
final class StructuredMapKeys extends SimpleModule {

    private static final long serialVersionUID = 1L;

    private final ObjectMapper mapper;

    StructuredMapKeys(ObjectMapper mapper) {
        super("structured map keys");
        this.mapper = mapper;
    }

    private static boolean isStructured(JavaType key) {
        return key.isContainerType() || !(key.isEnumType() || ExactJdkTypes.isOfJdk(key.getRawClass()));
    }

    @Override
    public void setupModule(SetupContext context) {
        context.addKeySerializers(new SimpleSerializers() {
            @Override
            public @Nullable JsonSerializer<?> findSerializer(
                    SerializationConfig config, JavaType key, BeanDescription bean) {
                return isStructured(key) ? new Writer(key) : null;
            }
        });
        context.addKeyDeserializers((key, config, bean) -> isStructured(key) ? new Reader(key) : null);
    }

    private final class Writer extends JsonSerializer<Object> {

        private final JavaType type;

        Writer(JavaType type) {
            this.type = type;
        }

        @Override
        public void serialize(Object key, JsonGenerator json, SerializerProvider provider) throws IOException {
            json.writeFieldName(mapper.writerFor(type).writeValueAsString(key));
        }
    }

    private final class Reader extends KeyDeserializer {

        private final JavaType type;

        Reader(JavaType type) {
            this.type = type;
        }

        @Override
        public Object deserializeKey(String key, DeserializationContext context) throws IOException {
            return mapper.readValue(key, type);
        }
    }
}
