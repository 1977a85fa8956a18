package dev.latecomer.combine;

import dev.latecomer.columnar.Selection;
import org.apache.beam.sdk.values.PCollection;

/**
 * What the windows held that were open at a {@link Cut}. It must arrive before the watermark leaves
 * the start of time.
 *
 * @param totals made with {@link ResultBlock#addCarried}
 * @param waiting what {@link CombineBlocks#WAITING} gave
 */
public record Carried(PCollection<ResultBlock> totals, PCollection<Selection> waiting) {}
