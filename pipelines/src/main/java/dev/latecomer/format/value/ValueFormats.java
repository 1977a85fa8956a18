package dev.latecomer.format.value;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a source writes its times and numbers. Detected once, and kept in the job's folder. */
public record ValueFormats(TimeFormat time, @Nullable TimeFormat arrival, List<NumberStyle> numbers)
    implements Serializable {}
