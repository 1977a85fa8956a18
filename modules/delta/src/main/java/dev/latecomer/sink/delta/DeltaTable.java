package dev.latecomer.sink.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.table.LakeTable;
import dev.latecomer.sink.table.RecentCommits;
import dev.latecomer.sink.table.SideFolder;
import dev.latecomer.sink.table.TableFiles;
import dev.latecomer.sink.table.TableRows;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.files.DataFile;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.CheckpointAlreadyExistsException;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.DataFileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table that is partitioned by a column for the month. Delta Kernel has no public way to
 * remove a file, so two of its internal classes make that action. It is not let to retry a commit,
 * because it would take one for a blind append.
 */
final class DeltaTable implements LakeTable {
  private static final String MONTH = "month";
  private static final String WRITER = "Latecomer";
  private static final Pattern OWN_COMMIT =
      Pattern.compile("\"engineInfo\":\"[^\"]*/" + WRITER + "\"");

  /** Rows can be replaced here only while these properties have their usual values. */
  private static final Map<String, String> USUAL =
      Map.of(
          "delta.columnMapping.mode",
          "none",
          "delta.appendOnly",
          "false",
          "delta.enableChangeDataFeed",
          "false");

  private final Engine engine = new WholeFileEngine(new StorageFileIo());
  private final String path;
  private final String name;
  private final TableRows rows;
  private final Table table;
  private final Map<DataFile, AddFile> files = new LinkedHashMap<>();
  private @Nullable Snapshot snapshot;

  DeltaTable(String path, String name, TableRows rows, boolean mayCreate) throws IOException {
    this.path = path;
    this.name = name;
    this.rows = rows;
    this.table = Table.forPath(engine, path);
    if (mayCreate
        && TableFiles.list(path + "/_delta_log").stream()
            .allMatch(file -> file.path().endsWith(".tmp"))) {
      if (Storage.at(path).isFile() || Storage.at(path).holdsAny(file -> !file.startsWith("_"))) {
        throw new UserError(
            name + " holds files and is no Delta table; name a new or empty folder");
      }
      calling(this::create);
    }
  }

  private boolean create() {
    StructType schema =
        new StructType(
                rows.shape().columns().stream()
                    .map(column -> new StructField(column.name(), typeOf(column.type()), true))
                    .toList())
            .add(MONTH, DateType.DATE);
    table
        .createTransactionBuilder(engine, WRITER, Operation.CREATE_TABLE)
        .withSchema(engine, schema)
        .withPartitionColumns(engine, List.of(MONTH))
        .build(engine)
        .commit(engine, CloseableIterable.emptyIterable());
    return true;
  }

  private static DataType typeOf(Shape.Type type) {
    return switch (type) {
      case TEXT -> StringType.STRING;
      case INTEGER -> LongType.LONG;
      case BOOLEAN -> BooleanType.BOOLEAN;
      case TIME -> TimestampType.TIMESTAMP;
      case DATE -> DateType.DATE;
      case DECIMAL -> new DecimalType(TableRows.PRECISION, TableRows.SCALE);
    };
  }

  private <T> T calling(Patience.Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (UserError e) {
      throw e;
    } catch (TableNotFoundException e) {
      throw new UserError(
          name + " was removed while the job was writing to it; latecomer export fills a new one",
          e);
    } catch (RuntimeException e) {
      for (UserError refusal : Iterables.filter(Throwables.getCausalChain(e), UserError.class)) {
        throw refusal;
      }
      throw new IOException(Throwables.getRootCause(e).getMessage(), e);
    }
  }

  @Override
  public String location() {
    return path;
  }

  /** Every engine's {@code VACUUM} spares the log's folder. */
  @Override
  public String sideFolder() {
    return SideFolder.inside(path + "/_delta_log");
  }

  /** Latecomer never overwrites a commit, so one that has its name is the first of that version. */
  @Override
  public boolean isOverwritten(long version) throws IOException {
    try {
      byte[] commit =
          TableFiles.read(String.format(Locale.ROOT, "%s/_delta_log/%020d.json", path, version));
      return !OWN_COMMIT.matcher(new String(commit, UTF_8)).find();
    } catch (NoSuchFileException | FileNotFoundException cleanedAway) {
      return true;
    }
  }

  /** A Delta table is its folder, and goes with it. */
  @Override
  public String id() {
    return "delta";
  }

  @Override
  public List<DataFile> refresh() throws IOException {
    return calling(this::look);
  }

  private List<DataFile> look() throws IOException {
    Snapshot latest = table.getLatestSnapshot(engine);
    check(latest);
    snapshot = latest;
    files.clear();
    try (var found = Utils.intoRows(latest.getScanBuilder().build().getScanFiles(engine, true))) {
      while (found.hasNext()) {
        note(found.next());
      }
    }
    return List.copyOf(files.keySet());
  }

  private void check(Snapshot latest) {
    Map<String, String> types = new HashMap<>();
    latest
        .getSchema()
        .fields()
        .forEach(field -> types.put(field.getName(), field.getDataType().toString()));
    String month = types.remove(MONTH);
    rows.require(name, types, type -> typeOf(type).toString());
    if (!latest.getPartitionColumnNames().equals(List.of(MONTH))
        || !DateType.DATE.toString().equals(month)) {
      throw new UserError(
          name + " is not partitioned by a date column named month alone; name a new table");
    }
    USUAL.forEach(
        (property, usual) -> {
          if (!latest.getTableProperties().getOrDefault(property, usual).equalsIgnoreCase(usual)) {
            throw new UserError(
                "%s has %s set, with which its rows cannot be replaced here; name a new table"
                    .formatted(name, property));
          }
        });
  }

  private void note(Row scanned) throws IOException {
    AddFile file = new AddFile(scanned.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
    if (file.getDeletionVector().isPresent()) {
      throw new UserError(
          name
              + " has deletion vectors from another writer; run REORG TABLE with APPLY (PURGE)"
              + " first");
    }
    String day = InternalScanFileUtils.getPartitionValues(scanned).get(MONTH);
    JsonNode stats = Json.MAPPER.readTree(file.getStatsJson().orElse("{}"));
    String least = stats.path("minValues").path(rows.timeColumn()).textValue();
    String greatest = stats.path("maxValues").path(rows.timeColumn()).textValue();
    files.put(
        new DataFile(
            InternalScanFileUtils.getAddFileStatus(scanned).getPath(),
            file.getSize(),
            file.getNumRecords().orElse(0L),
            day == null || day.isEmpty() ? null : YearMonth.from(LocalDate.parse(day)),
            least == null || greatest == null
                ? null
                : new Bounds(Instant.parse(least), Instant.parse(greatest))),
        file);
  }

  @Override
  public String folderOf(@Nullable YearMonth month) {
    return path
        + "/"
        + MONTH
        + "="
        + (month == null ? "__HIVE_DEFAULT_PARTITION__" : month.atDay(1));
  }

  @Override
  public boolean commit(List<DataFile> removed, List<DataFile> added) throws IOException {
    return calling(() -> replace(removed, added));
  }

  /** Kernel changes a schema only with column mapping, so the action is made here. */
  @Override
  public boolean addStamps() throws IOException {
    return calling(
        () -> {
          snapshot = table.getLatestSnapshot(engine);
          StructType schema = snapshot.getSchema();
          List<Shape.Column> missing = rows.shape().stampsMissingFrom(schema.fieldNames());
          for (Shape.Column column : missing) {
            schema = schema.add(column.name(), typeOf(column.type()));
          }
          Row metadata = ((SnapshotImpl) snapshot).getMetadata().withNewSchema(schema).toRow();
          return missing.isEmpty()
              || commitActions(
                  begin(), List.of(SingleAction.createMetadataSingleAction(metadata)), List.of());
        });
  }

  private Transaction begin() {
    return requireNonNull(snapshot)
        .buildUpdateTableTransaction(WRITER, Operation.WRITE)
        .withMaxRetries(0)
        .build(engine);
  }

  private boolean replace(List<DataFile> removed, List<DataFile> added) throws IOException {
    Transaction transaction = begin();
    List<Row> actions = new ArrayList<>();
    for (DataFile file : removed) {
      Row removal = requireNonNull(files.get(file)).toRemoveFileRow(true, Optional.empty());
      actions.add(SingleAction.createRemoveFileSingleAction(removal));
    }
    added.forEach(file -> actions.add(addition(file, transaction.getTransactionState(engine))));
    return commitActions(transaction, actions, added);
  }

  private boolean commitActions(Transaction transaction, List<Row> actions, List<DataFile> added)
      throws IOException {
    var all = CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator()));
    TransactionCommitResult result;
    try {
      result = transaction.commit(engine, all);
    } catch (ConcurrentWriteException | MaxCommitRetryLimitReachedException e) {
      // Any other cause leaves it unknown whether the commit was made.
      if (e instanceof ConcurrentWriteException
          || Throwables.getRootCause(e) instanceof FileAlreadyExistsException) {
        return false;
      }
      throw e;
    }
    new RecentCommits(this).add(result.getVersion(), added);
    if (result.getPostCommitHooks().stream()
        .anyMatch(hook -> hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT)) {
      checkpoint();
    }
    return true;
  }

  /**
   * Kernel's hook does not clean the log. Only a snapshot that was asked for as the latest does.
   */
  private void checkpoint() throws IOException {
    try {
      table.getLatestSnapshot(engine).writeCheckpoint(engine);
    } catch (CheckpointAlreadyExistsException e) {
      // Another writer has made it.
    }
  }

  private Row addition(DataFile file, Row state) {
    Literal month =
        file.month() == null
            ? Literal.ofNull(DateType.DATE)
            : Literal.ofDate(Math.toIntExact(file.month().atDay(1).toEpochDay()));
    Map<Column, Literal> least = file.bounds() == null ? Map.of() : boundOf(file.bounds().least());
    Map<Column, Literal> greatest =
        file.bounds() == null ? Map.of() : boundOf(file.bounds().greatest());
    var stats = new DataFileStatistics(file.rows(), least, greatest, Map.of(), Optional.empty());
    String location = StorageFileIo.qualified(file.path());
    var status =
        new DataFileStatus(location, file.size(), System.currentTimeMillis(), Optional.of(stats));
    var context = Transaction.getWriteContext(engine, state, Map.of(MONTH, month));
    return Transaction.generateAppendActions(
            engine, state, Utils.singletonCloseableIterator(status), context)
        .next();
  }

  private Map<Column, Literal> boundOf(Instant time) {
    return Map.of(new Column(rows.timeColumn()), Literal.ofTimestamp(time.toEpochMilli() * 1000));
  }
}
