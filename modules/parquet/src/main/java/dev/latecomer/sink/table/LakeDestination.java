package dev.latecomer.sink.table;

import dev.latecomer.problem.Patience;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Destination;
import dev.latecomer.sink.Owner;
import dev.latecomer.sink.Refusal;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkUrl;
import dev.latecomer.sink.SinkWriter;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.JsonFile;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;

/** A lake table that is kept up to date. Its owner is a file in its {@link SideFolder}. */
public record LakeDestination(LakeTable.Address table, TableRows rows, Duration pace)
    implements Destination, Serializable {
  private static final String PACE = "commitEvery";
  private static final Duration USUAL_PACE = Duration.ofMinutes(1);

  /** Work on a table that is open. */
  interface Work<T> {
    T doWith(LakeTable open) throws IOException;
  }

  /** Any writer rewrites other writers' rows, so each knows the columns that a job adds. */
  public LakeDestination(LakeTable.Address table, Shape shape, String url) {
    this(
        table,
        new TableRows(shape.stamped(), TableRows.SCALE),
        SinkUrl.parse(url).duration(PACE).orElse(USUAL_PACE));
  }

  /** What is wrong with the URL's query. */
  public static List<String> mistakes(String url) {
    SinkUrl parsed = SinkUrl.parse(url);
    return parsed.parameters().size() == (parsed.duration(PACE).isPresent() ? 1 : 0)
        ? List.of()
        : List.of("takes only a pace after a table's name, such as ?" + PACE + "=10s");
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  public Optional<String> address() {
    return table.host();
  }

  @Override
  public void check() {
    try (LakeTable open = table.open(rows, true)) {
      open.refresh();
      open.shelterSideFolder();
      SideFolder.probe(open.sideFolder());
      SideFolder.takeOver(open);
      new Committer(open, rows).repair(true);
    } catch (IOException e) {
      throw unusable(Words.cause(e), e);
    }
  }

  @Override
  public Optional<String> addStamps() {
    try (LakeTable open = table.open(rows, false)) {
      Committer.untilCommitted(open::addStamps);
      return Optional.empty();
    } catch (IOException e) {
      throw unusable(Words.cause(e), e);
    }
  }

  @Override
  public Holding look() throws IOException {
    try (LakeTable open = table.open(rows, false)) {
      Storage side = SideFolder.of(open);
      return new Holding(
          JsonFile.read(side, SideFolder.ownerFile(open), Owner.class),
          List.of(),
          open.refresh().isEmpty(),
          JsonFile.read(side, SideFolder.doubtFile(open), Long.class).isPresent());
    }
  }

  @Override
  public void mark(Owner owner) throws IOException {
    try (LakeTable open = table.open(rows, false)) {
      Storage side = SideFolder.of(open);
      JsonFile.write(side, SideFolder.ownerFile(open), owner);
      side.delete(SideFolder.doubtFile(open));
    }
  }

  @Override
  public void clear(Owner next) throws IOException {
    try (LakeTable open = table.open(rows, false)) {
      new Committer(open, rows).clear();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean read(Visitor<Map<String, String>> visitor) throws IOException {
    try (LakeTable open = table.open(rows, false)) {
      for (LakeTable.DataFile file : open.refresh()) {
        rows.read(
            file.path(),
            file.size(),
            rows.shape().names(),
            row -> visitor.visit(rows.textsOf(row)));
      }
    }
    return true;
  }

  @Override
  public SinkWriter writer(Optional<Sender> job) {
    return new LakeWriter(this, job.map(Sender::takenBack));
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> input) {
    return WaitingRows.applyTo(input, this);
  }

  /** Opens the table for some work, which is done again while the table is away. */
  <T> T patiently(Work<T> work) throws IOException {
    Patience.Call<T> once =
        () -> {
          try (LakeTable open = table.open(rows, false)) {
            return work.doWith(open);
          }
        };
    try {
      return Patience.afterFirstContact().with(once);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private IOException failure(IOException cause) {
    return new IOException(
        name()
            + " failed: "
            + Words.cause(cause)
            + ". Once it is back, run the same command again");
  }
}
