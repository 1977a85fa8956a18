package dev.latecomer.sink;

import dev.latecomer.config.RollUpSpec;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Filling.Findings;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * A job's taking of its sinks, which every command does before it sends them anything. It is in two
 * steps, so that a sink is refused before the folder has changed. It leaves each sink with a cursor
 * that {@link SinkFeed} can go on from.
 */
@Internal
public final class Takeover {
  /** It has findings if only a comparison could tell whose the sink is. */
  private record Found(JobSink sink, Destination.Holding holding, Optional<Findings> findings) {}

  private final String root;
  private final PipelineOptions options;
  private final List<Found> found = new ArrayList<>();

  private Takeover(String folder, PipelineOptions options) {
    this.root = Storage.isRemote(folder) ? folder.replaceFirst("/+$", "") : absolute(folder);
    this.options = options;
  }

  /**
   * Throws one {@link UserError} for all the sinks that cannot be used or are another job's.
   *
   * @param folder the job's, which need not exist yet
   * @param mayReplace whether the rows of an earlier run in that folder may be removed
   */
  public static Takeover check(
      List<JobSink> sinks, String folder, boolean mayReplace, PipelineOptions options) {
    Takeover takeover = new Takeover(folder, options);
    Problems problems = new Problems();
    for (JobSink sink : sinks) {
      if (sinks.stream().anyMatch(sink::clashesWith)) {
        problems.add(
            sink.destination()
                + " is named for two kinds of row; give each roll-up, and the adjustments, a table,"
                + " topic or prefix of its own");
        continue;
      }
      problems.attempt(() -> takeover.look(sink, mayReplace)).ifPresent(takeover.found::add);
    }
    problems.throwIfAny();
    return takeover;
  }

  /**
   * For a command that comes long after the job took its sinks, which may have lost their rows
   * since. It takes them again, and brings them up to date.
   */
  public static void renew(JobFolder folder, PipelineOptions options, Consumer<String> say)
      throws IOException {
    if (folder.job().hasSinks()) {
      try {
        check(JobSink.allOf(folder.job()), folder.root(), true, options).resume(folder, say);
      } catch (IOException | UserError e) {
        throw SinkFeed.behind(e);
      }
      SinkFeed.updateAll(folder, options);
    }
  }

  private Found look(JobSink sink, boolean mayReplace) {
    Destination destination = sink.open(options);
    destination.check();
    try {
      Destination.Holding holding = destination.look();
      Claims claims = Claims.in(Storage.at(root));
      for (Owner owner :
          Stream.concat(holding.owner().stream(), holding.sharers().stream()).toList()) {
        if (!isHere(owner) && !wasMovedHere(owner, jobIn(root), claims)) {
          throw new UserError(
              ("%s belongs to the job in %s; name another for this job, or delete it if that"
                      + " job no longer needs it")
                  .formatted(destination.name(), Words.harmless(owner.folder())));
        }
      }
      if (holding.isEmpty()) {
        return new Found(sink, holding, Optional.empty());
      }
      Optional<Findings> findings =
          holding.owner().isEmpty() && claims.on(sink).isEmpty()
              ? requireOwnRows(sink)
              : Optional.empty();
      if (!mayReplace) {
        throw new UserError(
            ("%s holds the rows of an earlier run in %s; add --overwrite to replace them,"
                    + " or name another for this job")
                .formatted(destination.name(), root));
      }
      return new Found(sink, holding, findings);
    } catch (IOException e) {
      throw destination.unusable(Words.cause(e), e);
    }
  }

  /** {@code --overwrite} may replace a folder that can no longer be opened. */
  private static Optional<JobFolder> jobIn(String root) {
    try {
      return JobFolder.find(root);
    } catch (IOException | UserError unreadable) {
      return Optional.empty();
    }
  }

  private boolean isHere(Owner owner) throws IOException {
    return owner.folder().equals(root)
        || (exists(owner.folder())
            && exists(root)
            && Files.isSameFile(Path.of(owner.folder()), Path.of(root)));
  }

  /** A copy of a folder is another job, for as long as the first is in its place. */
  private static boolean wasMovedHere(Owner owner, Optional<JobFolder> job, Claims claims) {
    boolean isKnown =
        Stream.concat(
                job.stream().map(folder -> folder.manifest().createdAt()),
                claims.sinks().values().stream().map(claim -> claim.owner().createdAt()))
            .anyMatch(owner.createdAt()::equals);
    return isKnown
        && (!exists(owner.folder())
            || jobIn(owner.folder())
                .filter(first -> first.manifest().createdAt().equals(owner.createdAt()))
                .isEmpty());
  }

  /**
   * With no owner, it is the job's if the folder has all that it holds. One that the folder names
   * may have other values too, but no other rows: those may be another job's, and would be removed.
   */
  private Optional<Findings> requireOwnRows(JobSink sink) throws IOException {
    Optional<JobFolder> job = jobIn(root);
    if (job.isPresent()) {
      boolean isNamed = sink.isOf(job.get());
      Findings findings = new Findings(sink, job.get(), options);
      if (isNamed
          ? mayBeAheadOf(job.get()) || !findings.hasForeignRows
          : findings.rows.isPresent() && !findings.hasWrongRows) {
        return Optional.of(findings);
      }
    }
    throw new UserError(
        ("%s holds rows that the job in %s did not send; name another for this job, or"
                + " empty it")
            .formatted(sink.destination(), root));
  }

  /** A sink with no owner may have been fed beside the folder, and a kill then left it ahead. */
  private boolean mayBeAheadOf(JobFolder job) throws IOException {
    return !job.isFinished() && (job.snapshot().number() == 0 || !Stage.ofStream(root).isEmpty());
  }

  /** For a run that has just made its folder. Whatever the sinks hold is the replaced run's. */
  public void begin(JobFolder folder, Consumer<String> say) throws IOException {
    for (Found one : found) {
      Filling filling = filling(one, folder, folder.storage(), say);
      if (one.holding.isEmpty()) {
        take(one, filling, folder, said -> {});
      } else {
        filling.replaceRows();
      }
    }
    Claims.leaveAllBut(found.stream().map(Found::sink).toList(), folder.storage());
  }

  /** For a job that goes on. A sink that is new or has lost its rows is filled. */
  public void resume(JobFolder folder, Consumer<String> say) throws IOException {
    for (Found one : found) {
      Filling filling = filling(one, folder, folder.storage(), say);
      Optional<Claims.Claim> claim = Claims.in(folder.storage()).on(one.sink);
      if (!one.holding.isEmpty()
          && one.holding.owner().isPresent()
          && !one.holding.isInDoubt()
          && !isOfReplacedRun(one, folder)
          && claim.filter(Claims.Claim::isFilled).isPresent()) {
        if (!claim.get().isStamped()) {
          filling.stampRows();
        }
        filling.keep(claim.get().cursor());
      } else if (one.findings.isPresent() && one.sink.shape().isAudit() && mayBeAheadOf(folder)) {
        // The job will come to its other records. Clearing would lose those that retention took.
        filling.complete(one.findings.get());
      } else {
        take(one, filling, folder, say);
      }
    }
    Claims.leaveAllBut(found.stream().map(Found::sink).toList(), folder.storage());
  }

  /**
   * Mends whatever has been done to a sink, which need not be the job's. Returns the number of the
   * folder's current rows.
   *
   * @param notes where its claim and its refusals are kept
   */
  public long restore(JobSink sink, JobFolder folder, Storage notes, Consumer<String> say)
      throws IOException {
    Found one = found.stream().filter(any -> any.sink.equals(sink)).findFirst().orElseThrow();
    Refusals earlier = new Refusals(notes);
    long rows = take(one, filling(one, folder, notes, say), folder, say);
    earlier.forget(sink);
    return rows;
  }

  /** Makes a sink whose cursor says nothing hold the folder's rows, and returns how many. */
  private long take(Found one, Filling filling, JobFolder folder, Consumer<String> say)
      throws IOException {
    if (isOfReplacedRun(one, folder)) {
      return filling.replaceRows();
    } else if (one.holding.isEmpty()) {
      return filling.fillEmpty();
    }
    Findings findings =
        one.findings.isPresent() ? one.findings.get() : new Findings(one.sink, folder, options);
    if (!findings.hasWrongRows) {
      return filling.complete(findings);
    }
    say.accept(
        "Note: "
            + one.sink.destination()
            + " holds rows that the folder does not, so its rows are replaced.");
    return filling.replaceRows();
  }

  private Filling filling(Found one, JobFolder folder, Storage notes, Consumer<String> say)
      throws IOException {
    Optional<String> advice = one.sink.open(options).addStamps();
    advice.ifPresent(words -> say.accept("Warning: " + words));
    long offset = ownersOf(one, folder).mapToLong(Owner::revisionOffset).max().orElse(0);
    Owner owner = new Owner(root, runOf(folder), offset, rollUpOf(one));
    Optional<Owner> marked = one.holding.isInDoubt() ? Optional.empty() : one.holding.owner();
    return new Filling(one.sink, marked, owner, folder, notes, options, advice.isEmpty());
  }

  private static @Nullable String rollUpOf(Found one) {
    RollUpSpec rollUp = one.sink.rollUp();
    return rollUp == null ? null : rollUp.flags();
  }

  /** The rows of another roll-up must go as those of another run do. */
  private static boolean isOfReplacedRun(Found one, JobFolder folder) throws IOException {
    return ownersOf(one, folder)
        .anyMatch(
            owner ->
                !owner.createdAt().equals(runOf(folder))
                    || !Objects.equals(owner.rollUp(), rollUpOf(one)));
  }

  /** What the sink says, and what the folder does. */
  private static Stream<Owner> ownersOf(Found one, JobFolder folder) throws IOException {
    return Stream.concat(
        one.holding.owner().stream(),
        Claims.in(folder.storage()).on(one.sink).stream().map(Claims.Claim::owner));
  }

  /** It is read back to the millisecond. */
  private static Instant runOf(JobFolder folder) {
    return folder.manifest().createdAt().truncatedTo(ChronoUnit.MILLIS);
  }

  private static boolean exists(String folder) {
    return !Storage.isRemote(folder) && Files.exists(Path.of(folder));
  }

  private static String absolute(String folder) {
    return Path.of(folder).toAbsolutePath().normalize().toString();
  }
}
