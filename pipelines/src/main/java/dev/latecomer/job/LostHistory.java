package dev.latecomer.job;

import dev.latecomer.config.JobOption;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneStart;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.connector.file.KnownFiles;
import dev.latecomer.connector.file.PresentFiles;
import dev.latecomer.connector.lookup.TableInput;
import dev.latecomer.connector.table.TableConnector;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.ManifestFile;
import dev.latecomer.store.MigrationNote;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.progress.SourceFiles;
import dev.latecomer.store.signed.Close;
import dev.latecomer.store.signed.Signed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps {@code --overwrite} from removing the only account of records that cannot be read again. A
 * file that has been mended in its place is not lost: reading it again is what a rerun is for.
 */
final class LostHistory {
  private static final String INSIST =
      "another --output, or add "
          + JobOption.DISCARD_HISTORY.flag()
          + " to replace the job all the same. Nothing was changed";

  private final RunRequest request;
  private final JobFolder old;

  private LostHistory(RunRequest request, JobFolder old) {
    this.request = request;
    this.old = old;
  }

  /**
   * Throws {@link UserError} if the request's folder holds a job with such records, or with a
   * close.
   */
  static void requireNone(RunRequest request) throws IOException {
    String output = request.output();
    List<String> lost;
    List<Close> closes;
    try {
      if (!ManifestFile.isIn(output) || ManifestFile.isBeingReplaced(output)) {
        return;
      }
      JobFolder old = JobFolder.open(output);
      if (MigrationNote.read(old.storage()).filter(note -> !note.isDone()).isPresent()) {
        return;
      }
      closes = new Signed(old).closes();
      lost = new LostHistory(request, old).find();
    } catch (UserError | IOException e) {
      throw new UserError(
          "--overwrite cannot tell whether all that the job in "
              + output
              + " has read is still there: "
              + e.getMessage()
              + ". Choose "
              + INSIST,
          e);
    }
    if (!closes.isEmpty()) {
      throw new UserError(
          "--overwrite would lose what is signed in "
              + output
              + ": "
              + Words.harmless(Words.some(closes.stream().map(Close::name).toList()))
              + ". Keep that with latecomer migrate, choose "
              + INSIST);
    }
    if (!lost.isEmpty()) {
      throw new UserError(
          "--overwrite would lose history, because the job in "
              + output
              + " has read what cannot be read again: "
              + Words.harmless(Words.some(lost))
              + ". Put that back in the input, choose "
              + INSIST);
    }
  }

  private List<String> find() throws IOException {
    // One run over a set of files has gathered no history for another such run to lose.
    boolean isOneRun =
        !old.job().mode().resumes()
            && !request.job().mode().resumes()
            && Commit.addedLanes(old.corrections()).isEmpty()
            && StoredTables.lastCommit(old) <= StoredTables.FIRST;
    if (isOneRun) {
      return List.of();
    }
    PresentFiles present =
        new PresentFiles(
            request.job().sources().stream()
                .filter(SourceSpec::isFiles)
                .flatMap(source -> InputFiles.match(source.input()).stream())
                .toList());
    List<String> lost = new ArrayList<>();
    for (SourcePlan plan : old.manifest().sources()) {
      SourceSpec source = old.job().source(plan.name());
      Input input = new Input(source, plan, old.root());
      if (source.table() == null) {
        lost.addAll(source.isFiles() ? files(input, present) : expiredLanes(asOfToday(input)));
      } else if (TableConnector.of(source).isReplaced(asOfToday(input))) {
        lost.add("the table that was at " + source.input());
      }
    }
    Set<String> tableFiles =
        request.job().lookups().stream()
            .map(LookupSpec::table)
            .filter(SourceSpec::isFiles)
            .flatMap(table -> InputFiles.match(table.input()).stream())
            .map(file -> TableInput.partOf(file.name()))
            .collect(Collectors.toSet());
    new StoredTables(old)
        .progress()
        .forEach(
            (lookup, rows) ->
                rows.filesWithRows().stream()
                    .filter(name -> !tableFiles.contains(name))
                    .forEach(name -> lost.add(name + " of lookup " + lookup)));
    return lost;
  }

  private List<String> files(Input input, PresentFiles present) throws IOException {
    SourceFiles files = SourceFiles.of(old, input.source().name());
    List<Commit.AddedFile> added = files.added();
    Set<String> corrected = files.corrections().keySet();
    List<InputFile> taken = new ArrayList<>(files.taken());
    added.stream().filter(file -> file.replaces() == null).forEach(file -> taken.add(file.file()));

    List<InputFile> unplaced = new ArrayList<>();
    Map<String, InputFile> lastAtPath = new HashMap<>();
    for (InputFile file : taken) {
      InputFile earlier = lastAtPath.put(file.path(), file);
      // A file that grew has all that it had. Any other new version pushed the last one out.
      if (earlier != null && !grewFrom(earlier, file)) {
        unplaced.add(earlier);
      }
    }
    taken.stream()
        .filter(file -> file.equals(lastAtPath.get(file.path())))
        .filter(file -> !present.hasNameOf(file) && !exists(file))
        .forEach(unplaced::add);
    // A file of a correction's name may well be the one that it corrects.
    added.stream()
        .filter(file -> file.replaces() != null && !exists(file.file()))
        .forEach(file -> unplaced.add(file.file()));
    taken.addAll(KnownFiles.skipped(input));
    return unplaced.stream()
        .filter(file -> file.size() > 0 && !corrected.contains(file.name()))
        .filter(file -> present.withRecordsOf(file, taken).isEmpty())
        .map(InputFile::name)
        .toList();
  }

  private static boolean grewFrom(InputFile earlier, InputFile file) {
    return file.start() != null
        && (file.repeats().isEmpty() || file.repeats().contains(earlier.name()));
  }

  private static boolean exists(InputFile file) {
    return InputFiles.match(file.path()).stream().anyMatch(now -> now.path().equals(file.path()));
  }

  /** This run's way to the same log or table has the credentials of today. */
  private Input asOfToday(Input stored) {
    return request.job().sources().stream()
        .filter(source -> source.input().equals(stored.source().input()))
        .findFirst()
        .map(source -> new Input(source, stored.plan(), stored.folder()))
        .orElse(stored);
  }

  private List<String> expiredLanes(Input input) throws IOException {
    List<LaneStart> lanes = input.connector().lanes(input);
    Map<Integer, Cursor> starts = new HashMap<>();
    for (LaneStatus lane : old.lanes()) {
      if (lane.source().equals(input.source().name())
          && lane.read() > 0
          && lane.index() < lanes.size()) {
        starts.put(lane.index(), lanes.get(lane.index()).cursor());
      }
    }
    return starts.isEmpty()
        ? List.of()
        : input.connector().expired(input, starts).stream()
            .sorted()
            .map(lane -> "the expired records of " + lanes.get(lane).name())
            .toList();
  }
}
