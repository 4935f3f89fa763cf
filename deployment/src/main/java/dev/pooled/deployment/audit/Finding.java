package dev.pooled.deployment.audit;

/**
 * One place that makes threads.
 *
 * @param place the class's full name and the method, as {@code audit-ignore} takes them
 * @param line 0 if the class was compiled without line numbers
 */
public record Finding(String place, String file, int line, String construct, String replacement) {

    @Override
    public String toString() {
        return file + ":" + line + " " + place + ": " + construct + " -> " + replacement;
    }
}
