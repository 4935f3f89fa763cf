package dev.pooled.runtime.durable.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Refuses a large call before all of it has been written. */
final class LimitedOutput extends OutputStream {

    private static final int MAX_BYTES = 1 << 20;

    /** Jackson passes an {@code IOException} on without wrapping it. */
    static final class TooLargeException extends IOException {

        private static final long serialVersionUID = 1L;

        TooLargeException() {
            super("it is larger than 1 MB, with its context. Store the content yourself, and pass its id.");
        }
    }

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] more, int offset, int length) throws IOException {
        if (bytes.size() + length > MAX_BYTES) {
            throw new TooLargeException();
        }
        bytes.write(more, offset, length);
    }

    byte[] toByteArray() {
        return bytes.toByteArray();
    }
}
