package dev.latecomer.sink;

import dev.latecomer.problem.UserError;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;

/**
 * A table, topic or prefix that is sent one kind of row. Making one opens no connection. Only its
 * name, address and pace may be asked for before {@link #with}.
 */
@Internal
public interface Destination {
  /**
   * What a quick look finds.
   *
   * @param sharers any others that have rows in the same table or prefix, such as rows of another
   *     kind
   * @param isInDoubt whether it may have lost rows since it was last {@linkplain #mark marked}. It
   *     is then compared with the folder
   */
  record Holding(Optional<Owner> owner, List<Owner> sharers, boolean isEmpty, boolean isInDoubt) {
    public Holding(Optional<Owner> owner, List<Owner> sharers, boolean isEmpty) {
      this(owner, sharers, isEmpty, false);
    }

    public Holding(Optional<Owner> owner, boolean isEmpty) {
      this(owner, List.of(), isEmpty);
    }
  }

  /** A job that writes. A sink that asks its log need not remember what was taken back. */
  record Sender(Owner owner, TakenBackRows takenBack) {}

  /** In words, with no secret. Refusals and messages name it so. */
  String name();

  /** The same, if the words name a host that workers must reach. */
  default Optional<String> address() {
    return Optional.empty();
  }

  /** How long a running job's rows wait, so that they are written together. */
  default Duration pace() {
    return Duration.ZERO;
  }

  /** How long it keeps a row, if it lets rows expire. */
  default Optional<Duration> expiry() {
    return Optional.empty();
  }

  /** The same, reached as a pipeline's options say. */
  default Destination with(PipelineOptions options) {
    return this;
  }

  /**
   * Creates it if it can, before anything is sent. Throws {@link UserError} if it cannot be reached
   * or has the wrong shape.
   */
  void check();

  /**
   * Gives a table of an earlier release the columns that a job adds to each row. A row that has no
   * commit then gives way to the same revision with one. If the job may not do that, the table goes
   * on without them, and this returns what its owner must do.
   */
  default Optional<String> addStamps() {
    return Optional.empty();
  }

  /** It comes after {@link #check}, and reads no more than a few rows. */
  Holding look() throws IOException;

  /** Records the owner, if it has a place for that which the job may write to. */
  void mark(Owner owner) throws IOException;

  /** Removes every row, and all that would keep a lower revision out. */
  void clear(Owner next) throws IOException;

  /**
   * Visits each row, as the text of its values by the names of their columns. A sink that only
   * appends gives every revision, and a count of 0 for a row that has gone. Returns false if this
   * kind of sink cannot be read.
   */
  boolean read(Visitor<Map<String, String>> rows) throws IOException;

  /** What writes a job's rows or, with no job, those of a step of {@link SendRows}. */
  SinkWriter writer(Optional<Sender> job);

  /** The steps of {@link SendRows}. Users' savepoints hold their names. */
  PCollectionList<Refusal> expand(PCollection<String> rows);

  default UserError unusable(String cause, Exception failure) {
    return new UserError(name() + " cannot be used: " + cause, failure);
  }
}
