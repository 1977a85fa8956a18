package dev.latecomer.store;

import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.DamagedFolder;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.upgrade.Upgrade;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.Row;
import dev.latecomer.table.Schema;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job's folder as one commit left it. */
public final class JobFolder {

  /** Which commits' lines are read: those after one, and through another, in some files. */
  private record Commits(int after, int through, Predicate<DataFile> inFiles) {
    static final Commits ALL = new Commits(0, Integer.MAX_VALUE);

    Commits(int after, int through) {
      this(after, through, file -> true);
    }

    boolean has(int commit) {
      return commit > after && commit <= through;
    }
  }

  /** Reads what some commits added to a file. */
  private interface Reading {
    void read(DataFile file, Commits wanted) throws IOException;
  }

  private final String root;
  private final String dataRoot;
  private final Storage storage;
  private final Storage data;
  private final Manifest manifest;
  private final JobSpec job;
  private final Log log;
  private final Commits commits;
  private final @Nullable Consumer<String> onDamage;

  private JobFolder(String root, String dataRoot, Manifest manifest, Log log) {
    this.root = root;
    this.dataRoot = dataRoot;
    this.storage = Storage.at(root);
    this.data = Storage.at(dataRoot);
    this.manifest = manifest;
    this.job = manifest.job(manifest.options());
    this.log = log;
    this.commits = Commits.ALL;
    this.onDamage = null;
  }

  private JobFolder(
      JobFolder other, Log log, Commits commits, @Nullable Consumer<String> onDamage) {
    this.root = other.root;
    this.dataRoot = other.dataRoot;
    this.storage = other.storage;
    this.data = other.data;
    this.manifest = other.manifest;
    this.job = other.job;
    this.log = log;
    this.commits = commits;
    this.onDamage = onDamage;
  }

  public static JobFolder open(String root) throws IOException {
    return find(root)
        .orElseThrow(
            () ->
                new UserError(
                    root
                        + " is not a job's folder, as it has no "
                        + ManifestFile.NAME
                        + "; give the folder that was the --output of latecomer run"));
  }

  public static Optional<JobFolder> find(String root) throws IOException {

    Optional<Manifest> manifest = ManifestFile.open(root);
    if (manifest.isEmpty()) {
      return Optional.empty();
    } else if (Upgrade.isNeeded(manifest.get())) {
      Manifest old = Upgrade.manifestOf(root);
      String copy = Upgrade.copyOf(root, old);
      return Optional.of(new JobFolder(root, copy, old, Log.read(Storage.at(copy))));
    }
    Log log = Log.readWhole(Storage.at(root));
    // An incremental run commits its manifest with its snapshot, and moves it into place after
    // that.
    if (log.snapshot().number() > 0) {
      Stage stage = new Stage(root, log.snapshot().stage());
      if (ManifestFile.isIn(stage.folder())) {
        stage.install();
      }
      manifest = ManifestFile.read(Storage.at(root));
    }
    return manifest.map(found -> new JobFolder(root, root, found, log));
  }

  /** Starts a job in the folder, in the place of any that was there. */
  public static JobFolder create(String root, Manifest manifest) throws IOException {
    ManifestFile.replace(root, manifest);
    return new JobFolder(root, root, manifest, Log.EMPTY);
  }

  /** Replaces the manifest, for the few things in it that a resumed job may change. */
  public JobFolder rewrite(Manifest changed) throws IOException {
    ManifestFile.write(storage, changed);
    return with(changed);
  }

  public String root() {
    return root;
  }

  /** Where the log and its files are. For a folder of an earlier format, that is a copy. */
  public String dataRoot() {
    return dataRoot;
  }

  public Storage storage() {
    return storage;
  }

  public Manifest manifest() {
    return manifest;
  }

  /** Whether a user's own pipeline writes it, so that its input and its function are not known. */
  public boolean isOfProgram() {
    return manifest.program() != null;
  }

  /** The zone of the job's calendar windows. */
  public ZoneId zone() {
    return manifest.options().get(JobOption.TIME_ZONE).map(ZoneId::of).orElse(ZoneOffset.UTC);
  }

  public JobSpec job() {
    return job;
  }

  public Log log() {
    return log;
  }

  /** The number of its last commit, or 0. */
  public int version() {
    return Math.min(log.version(), commits.through);
  }

  /** The last saved state. */
  public Snapshot snapshot() {
    return log.snapshot();
  }

  /** In brief, the commits that took in a file, or restated windows for one. */
  public List<Commit> corrections() {
    return log.corrections().stream().filter(commit -> commit.number() <= version()).toList();
  }

  /** Every commit in brief, oldest first. */
  public void history(Visitor<Commit> visitor) throws IOException {
    int[] last = {commits.after};
    Visitor<Commit> inTurn =
        commit -> {
          if (commit.number() > last[0] && commit.number() <= version()) {
            last[0] = commit.number();
            visitor.visit(commit);
          }
        };
    // A file of the history tells of the commits just before its own.
    showing(Commits.ALL)
        .only(
            file ->
                file.lastCommit() > commits.after
                    && file.firstCommit() - Log.CHECKPOINT_EVERY <= version())
        .read(FileKind.HISTORY, line -> inTurn.visit(Json.MAPPER.readValue(line, Commit.class)));
    for (Commit commit : log.recent()) {
      inTurn.visit(commit.brief());
    }
  }

  /** The folder with the commits that have come since it was opened. */
  public JobFolder latest() throws IOException {
    return with(log.latest(data));
  }

  /** The folder as a commit left it, but without its lanes and its saved state. */
  public JobFolder at(int commit) throws IOException {
    if (commit >= log.version()) {
      return through(commit);
    }
    Map<String, Status> markers = new HashMap<>();
    since(0).through(commit).history(earlier -> markers.putAll(earlier.statuses()));
    return through(commit)
        .with(
            new Log(
                log.version(),
                log.files(),
                markers,
                Snapshot.NONE,
                0,
                0,
                log.corrections(),
                log.recent()));
  }

  /**
   * The folder with only the lines up to a commit. It keeps its markers, and so reads no history.
   */
  public JobFolder through(int commit) {
    return showing(new Commits(commits.after, commit, commits.inFiles));
  }

  /** The folder with only the lines that later commits added. */
  public JobFolder since(int commit) {
    return showing(new Commits(commit, commits.through, commits.inFiles));
  }

  /** The folder with only the files that the test takes. */
  public JobFolder only(Predicate<DataFile> isWanted) {
    return showing(new Commits(commits.after, commits.through, commits.inFiles.and(isWanted)));
  }

  private JobFolder showing(Commits some) {
    return new JobFolder(this, log, some, onDamage);
  }

  /** A folder whose reading goes on past a missing or altered file, and tells of it. */
  public JobFolder tolerating(Consumer<String> damage) {
    return new JobFolder(this, log, commits, damage);
  }

  /** The folder as it would be with another manifest. */
  public JobFolder with(Manifest changed) {
    return new JobFolder(new JobFolder(root, dataRoot, changed, log), log, commits, onDamage);
  }

  /** The folder as it would be with one more commit. */
  public JobFolder with(Commit draft) {
    return with(log.with(draft.after(log)));
  }

  public JobFolder with(Log later) {
    return new JobFolder(this, later, commits, onDamage);
  }

  /** In the order of their commits. */
  public List<DataFile> files(FileKind kind) {
    return log.files().stream()
        .filter(
            file ->
                file.kind() == kind
                    && file.lastCommit() > commits.after
                    && file.firstCommit() <= commits.through
                    && commits.inFiles.test(file))
        .toList();
  }

  public void read(FileKind kind, Lines.Visitor visitor) throws IOException {
    for (DataFile file : files(kind)) {
      read(file, visitor);
    }
  }

  public <T> void read(FileKind kind, Mapping<T> mapping, Visitor<T> visitor) throws IOException {
    read(kind, mapping.schema(), row -> visitor.visit(mapping.read(row)));
  }

  /** For a caller that needs only some of a table's columns, or some of its rows. */
  public void read(FileKind kind, Schema schema, Visitor<Row> visitor) throws IOException {
    for (DataFile file : files(kind)) {
      read(file, schema, visitor);
    }
  }

  public void read(DataFile file, Schema schema, Visitor<Row> visitor) throws IOException {
    readOrNote(
        file,
        (found, wanted) ->
            found.read(
                data,
                schema,
                row -> {
                  if (wanted.has(found.commitOf(row))) {
                    visitor.visit(row);
                  }
                }));
  }

  public void read(DataFile file, Lines.Visitor visitor) throws IOException {
    readOrNote(
        file,
        (found, wanted) ->
            found.read(
                data,
                (line, commit) -> {
                  if (wanted.has(commit)) {
                    visitor.visit(line);
                  }
                }));
  }

  private void readOrNote(DataFile file, Reading reading) throws IOException {
    try {
      read(file, commits, reading);
    } catch (DamagedFolder e) {
      if (onDamage == null) {
        throw e;
      }
      onDamage.accept(String.valueOf(e.getMessage()));
    }
  }

  /** If a later commit has replaced the file, its lines are read from the one in its place. */
  private void read(DataFile file, Commits wanted, Reading reading) throws IOException {
    try {
      reading.read(file, wanted);
    } catch (NoSuchFileException e) {
      List<DataFile> now =
          Log.read(data).files().stream()
              .filter(
                  other ->
                      other.kind() == file.kind()
                          && other.firstCommit() <= file.firstCommit()
                          && other.lastCommit() >= file.lastCommit())
              .toList();
      if (now.isEmpty() || now.contains(file)) {
        throw new DamagedFolder(file.name(), 0, file.count());
      } else if (now.size() > 1) {
        throw new IOException(
            file.name() + " was replaced while it was being read; run the command again", e);
      }
      // A receipt may have made way for a longer one of a later commit.
      read(
          now.get(0),
          new Commits(
              Math.max(wanted.after, file.firstCommit() - 1),
              file.kind() == FileKind.RECEIPTS
                  ? Integer.MAX_VALUE
                  : Math.min(wanted.through, file.lastCommit())),
          reading);
    }
  }

  /** The committed marker of each of the job's scopes. */
  public Map<String, Status> statuses() {
    Map<String, Status> statuses = new LinkedHashMap<>();
    job.scopes().forEach(scope -> statuses.put(scope, log.statusOf(scope)));
    return statuses;
  }

  /** How far each scope has come by now, whether or not that is committed. It is for watching. */
  public Map<String, Status> progress() throws IOException {
    Map<String, Status> statuses = latest().statuses();
    for (Map.Entry<String, Status> scope : statuses.entrySet()) {
      Status live = Notes.status(storage, scope.getKey());
      if (live.updatedAt().isAfter(scope.getValue().updatedAt())
          && live.completeThrough() >= scope.getValue().completeThrough()) {
        scope.setValue(live);
      }
    }
    return statuses;
  }

  public boolean isFinished() {
    return statuses().values().stream().allMatch(Status::isFinished);
  }

  public List<LaneStatus> lanes() {
    return Status.lanesOf(statuses());
  }

  /** A closed window that ends after this was closed by the input's end, and not by a watermark. */
  public long cutShortAfter() {
    return isFinished() ? LaneStatus.slowest(lanes()) : TimeRules.END_OF_TIME;
  }
}
