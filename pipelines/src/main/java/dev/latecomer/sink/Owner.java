package dev.latecomer.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.RollUpSpec;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The run whose rows a sink holds.
 *
 * @param folder the job's folder, as an absolute path
 * @param createdAt when the run began, which stays the same if the folder is moved
 * @param revisionOffset what a sink that only appends adds to each revision, so that it outranks
 *     those of the runs that this one replaced
 * @param rollUp the {@linkplain RollUpSpec#flags options} of the roll-up that the rows are of, if
 *     any
 */
@Internal
public record Owner(String folder, Instant createdAt, long revisionOffset, @Nullable String rollUp)
    implements Serializable {
  /** More than any row's own revision. */
  static final long OFFSET_STEP = 1_000_000_000_000L;

  private static final String LABEL = "Latecomer job: ";

  /** One line of text, as a sink keeps it. */
  public String line() {
    return LABEL + new String(Json.bytes(this), UTF_8);
  }

  /** The one that is named in a line of the text. */
  public static Optional<Owner> in(@Nullable String text) throws IOException {
    Optional<String> line = linesOf(text).filter(one -> one.startsWith(LABEL)).findFirst();
    return line.isEmpty()
        ? Optional.empty()
        : Optional.of(Json.MAPPER.readValue(line.get().substring(LABEL.length()), Owner.class));
  }

  /** A table's description with this as its owner. What its users wrote there stays. */
  public String addedTo(@Nullable String description) {
    return Stream.concat(
            linesOf(description).filter(line -> !line.startsWith(LABEL)), Stream.of(line()))
        .collect(Collectors.joining("\n"));
  }

  /** The same run, once the rows that it finds in the sink have been removed. */
  Owner afterClearing() {
    return new Owner(folder, createdAt, revisionOffset + OFFSET_STEP, rollUp);
  }

  private static Stream<String> linesOf(@Nullable String text) {
    return Objects.requireNonNullElse(text, "").lines();
  }
}
