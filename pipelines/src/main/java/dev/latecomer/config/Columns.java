package dev.latecomer.config;

import dev.latecomer.measure.Measure;
import java.io.Serializable;
import java.util.List;

/** What a job's rows hold: the key's fields, the aggregates, and whether counted ids are kept. */
public record Columns(List<String> keyFields, List<Measure> aggregates, boolean keepsIds)
    implements Serializable {}
