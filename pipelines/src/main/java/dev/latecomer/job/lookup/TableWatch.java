package dev.latecomer.job.lookup;

import dev.latecomer.problem.UserError;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.lookup.LookupProgress;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.lookup.TableNews;
import dev.latecomer.store.lookup.TablesNote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Tells a running pipeline of a stream when to pause, so that its lookup tables' news can be taken
 * in.
 */
public final class TableWatch {

  /** Looking, and pausing while records flow, may each take one part in this many of the time. */
  private static final int PAUSE_FACTOR = 10;

  private final JobFolder folder;
  private final Consumer<String> say;
  private final Instant began = Instant.now();
  private final Duration lastPause;
  private final boolean holdsEvents;
  private Map<String, LookupProgress> seen;
  private Instant nextLook = began;
  private Instant lastRecordAt = began;
  private long lastRead = -1;
  private int looks;
  private boolean hadNewsAtOnce;
  private String lastWarning = "";

  /** {@code lastPause} is how long it took to go from the last pipeline to this one. */
  public TableWatch(JobFolder folder, Duration lastPause, Consumer<String> say) throws IOException {
    this.folder = folder;
    this.say = say;
    this.lastPause = lastPause;
    this.holdsEvents = TablesNote.holdIn(folder.storage()).isPresent();
    this.seen = new StoredTables(folder).progress();
  }

  /** Whether the lanes pause by themselves, at the first event that is newer than the tables. */
  public boolean holdsEvents() {
    return holdsEvents;
  }

  /** Whether a table seems to change all the time, as a second stream of events does. */
  public boolean findsATableLive() {
    return holdsEvents || hadNewsAtOnce;
  }

  public boolean isPauseDue() throws IOException {
    Collection<Status> statuses = folder.progress().values();
    Instant now = Instant.now();
    // A pipeline that is paused before it has started would never read a record.
    if (statuses.stream().noneMatch(status -> status.updatedAt().isAfter(began))) {
      return false;
    }
    long read = statuses.stream().mapToLong(Status::read).sum();
    lastRecordAt = read == lastRead ? lastRecordAt : now;
    lastRead = read;
    boolean canPause =
        now.isAfter(lastRecordAt.plus(lastPause.dividedBy(2)))
            || now.isAfter(began.plus(lastPause.multipliedBy(PAUSE_FACTOR)));
    return canPause && (holdsEvents || (!now.isBefore(nextLook) && hasNews(now)));
  }

  /** A table that cannot be read may be half written, so the stream goes on with the one it has. */
  private boolean hasNews(Instant now) {
    try (TableNews news = new TableNews()) {
      TableIntake.read(folder, seen, news, said -> {});
      seen = news.isEmpty() ? news.progress() : seen;
      hadNewsAtOnce = looks == 0 && !news.isEmpty();
      lastWarning = "";
      return !news.isEmpty();
    } catch (UserError | IOException | UncheckedIOException e) {
      String warning =
          "Warning: " + e.getMessage() + ". The stream goes on with the rows that it has.";
      if (!warning.equals(lastWarning)) {
        say.accept(warning);
      }
      lastWarning = warning;
      return false;
    } finally {
      looks++;
      nextLook = now.plus(Duration.between(now, Instant.now()).multipliedBy(PAUSE_FACTOR));
    }
  }
}
