package dev.latecomer.reconcile;

import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.connector.file.KnownFiles;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.lane.LateFile;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.problem.UserError;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the files that have appeared since a job ended, and puts their records in the audit. */
final class AddedFiles {
  private AddedFiles() {}

  /** A stream finds its own new input, so only sources of plain files are looked at. */
  static List<Commit.AddedFile> read(
      JobFolder folder, Transaction transaction, Consumer<String> warn) throws IOException {
    List<Commit.AddedFile> all =
        new ArrayList<>(
            folder.commits().stream().flatMap(commit -> commit.addedFiles().stream()).toList());
    int earlier = all.size();
    try (InProgressFile audit = new InProgressFile(transaction.storage());
        InProgressFile receipts = new InProgressFile(transaction.storage())) {
      for (SourceContext source : SourceContext.allOf(folder)) {
        String name = source.source().name();
        Map<String, InputFile> known = new LinkedHashMap<>();
        Stream.concat(
                source.plan().files().stream(),
                all.stream().filter(file -> file.source().equals(name)).map(Commit.AddedFile::file))
            .forEach(file -> known.put(file.name(), file));
        for (InputFile file :
            source.source().stream() == null
                ? InputFiles.match(source.source().input())
                : List.<InputFile>of()) {
          InputFile before = known.get(file.name());
          if (before != null) {
            requireUnchanged(file, before, !source.plan().files().contains(before));
            continue;
          }
          Optional<InputFile> repeated = KnownFiles.repeatedBy(file, known.values());
          if (repeated.isPresent()) {
            warn.accept(
                file.path()
                    + " repeats "
                    + repeated.get().name()
                    + ", which is counted already, and is skipped");
            continue;
          }
          InputFile taken = file.fingerprinted(Long.MAX_VALUE);
          LateFile.read(
              source, taken, Commit.FIRST_ADDED_LANE + all.size(), audit::add, receipts::add);
          all.add(new Commit.AddedFile(name, taken));
          known.put(taken.name(), taken);
        }
      }
      audit.commit(transaction.name(Commit.Kind.AUDIT, "added"), true);
      receipts.commit(transaction.name(Commit.Kind.RECEIPTS, "added"), true);
    }
    return List.copyOf(all.subList(earlier, all.size()));
  }

  /** The job's own files are held against their receipts when they are read again. */
  private static void requireUnchanged(InputFile file, InputFile before, boolean wasAdded) {
    if (before.size() != file.size() || (wasAdded && !before.isIntact())) {
      throw new UserError(
          file.path()
              + " has changed"
              + (before.size() == file.size() ? "" : " in size")
              + " since it was read; put new records in a new file, or run the job again. Nothing"
              + " was changed");
    }
  }
}
