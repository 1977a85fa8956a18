package dev.latecomer.event;

import java.math.BigDecimal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A readable record.
 *
 * @param arrivalMillis when it arrived, if the log says
 * @param key the key fields, joined by {@link Keys}
 * @param id the id fields joined likewise, or empty
 * @param values one for each aggregated field; null where the record has none
 */
@SuppressWarnings("ArrayRecordComponent") // One is made for each record, and never compared.
public record Event(
    long timeMillis,
    OptionalLong arrivalMillis,
    String key,
    String id,
    @Nullable BigDecimal[] values,
    Original original)
    implements Reading {}
