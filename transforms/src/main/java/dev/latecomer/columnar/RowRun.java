package dev.latecomer.columnar;

/**
 * Consecutive rows of a columnar file.
 *
 * @param firstIndex the first one's place in the source
 * @param bytesPerRow roughly
 */
public record RowRun(
    String lane, long firstPosition, RowSource source, int firstIndex, int size, int bytesPerRow) {}
