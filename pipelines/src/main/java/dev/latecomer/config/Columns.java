package dev.latecomer.config;

import java.io.Serializable;
import java.util.List;

/** What a job's rows hold: the key's fields, the aggregates, and whether counted ids are kept. */
public record Columns(List<String> keyFields, List<Aggregate> aggregates, boolean keepsIds)
    implements Serializable {}
