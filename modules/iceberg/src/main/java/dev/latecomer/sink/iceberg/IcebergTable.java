package dev.latecomer.sink.iceberg;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.table.LakeTable;
import dev.latecomer.sink.table.SideFolder;
import dev.latecomer.sink.table.TableFiles;
import dev.latecomer.sink.table.TableRows;
import dev.latecomer.store.files.DataFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** An Iceberg table that is partitioned by the month of its time column. */
final class IcebergTable implements LakeTable {
  private static final YearMonth EPOCH = YearMonth.of(1970, 1);
  private static final String COMMIT_ID = "latecomer.commit";
  private static final String SIDE_FOLDER = "latecomer.folder";
  private static final int EXPIRE_EVERY = 100;

  private final Catalog catalog;
  private final String name;
  private final TableRows rows;
  private final Table table;
  private final Map<DataFile, org.apache.iceberg.DataFile> files = new LinkedHashMap<>();
  private @Nullable Snapshot snapshot;

  IcebergTable(Catalog catalog, String name, TableRows rows, boolean mayCreate) throws IOException {
    this.catalog = catalog;
    this.name = name;
    this.rows = rows;
    TableIdentifier id = TableIdentifier.parse(name.substring("iceberg://".length()));
    this.table = calling(() -> load(id, mayCreate));
  }

  private Table load(TableIdentifier id, boolean mayCreate) {
    if (mayCreate && !catalog.tableExists(id)) {
      create(id);
    }
    try {
      return catalog.loadTable(id);
    } catch (NoSuchTableException e) {
      throw new UserError(
          name + " was dropped while the job was writing to it; latecomer export fills a new one",
          e);
    }
  }

  private void create(TableIdentifier id) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Shape.Column column : rows.shape().columns()) {
      fields.add(
          Types.NestedField.optional(fields.size() + 1, column.name(), typeOf(column.type())));
    }
    Schema schema = new Schema(fields);
    try {
      if (catalog instanceof SupportsNamespaces namespaces
          && !namespaces.namespaceExists(id.namespace())) {
        namespaces.createNamespace(id.namespace());
      }
      catalog
          .buildTable(id, schema)
          .withPartitionSpec(PartitionSpec.builderFor(schema).month(rows.timeColumn()).build())
          .withProperty(TableProperties.FORMAT_VERSION, "2")
          .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
          .create();
    } catch (AlreadyExistsException e) {
      if (!catalog.tableExists(id)) {
        throw e;
      }
    }
  }

  private static Type typeOf(Shape.Type type) {
    return switch (type) {
      case TEXT -> Types.StringType.get();
      case INTEGER -> Types.LongType.get();
      case BOOLEAN -> Types.BooleanType.get();
      case TIME -> Types.TimestampType.withZone();
      case DATE -> Types.DateType.get();
      case DECIMAL -> Types.DecimalType.of(TableRows.PRECISION, TableRows.SCALE);
    };
  }

  /**
   * Catalogs fail with unchecked exceptions of many kinds, whose messages may quote a URL with a
   * password.
   */
  static <T> T calling(Patience.Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (UserError e) {
      throw e;
    } catch (RuntimeException e) {
      String message = Throwables.getRootCause(e).getMessage();
      String cause = Words.firstLine(message == null ? e.getMessage() : message);
      throw new IOException(cause.replaceAll("(?i)(password=)[^&; ]*", "$1..."));
    }
  }

  @Override
  public String location() {
    return table.location();
  }

  @Override
  public String sideFolder() {
    return table.properties().getOrDefault(SIDE_FOLDER, SideFolder.inside(location()));
  }

  /**
   * Any file in the table's own folder may be taken for an orphan, so it is put next to that. The
   * table records the place, which all its writers must agree on.
   */
  @Override
  public void shelterSideFolder() throws IOException {
    String parent = TableFiles.plain(location()).replaceFirst("/[^/]+/*$", "");
    if (table.properties().containsKey(SIDE_FOLDER) || parent.endsWith(":/")) {
      return;
    }
    String folder = SideFolder.inside(parent) + "/" + id();
    try {
      SideFolder.probe(folder);
    } catch (IOException | UserError mayWriteOnlyToTheTable) {
      return;
    }
    calling(
        () -> {
          table.updateProperties().set(SIDE_FOLDER, folder).commit();
          return folder;
        });
  }

  @Override
  public String id() {
    return table.uuid().toString();
  }

  @Override
  public List<DataFile> refresh() throws IOException {
    return calling(this::look);
  }

  private List<DataFile> look() throws IOException {
    table.refresh();
    Map<String, String> types = new HashMap<>();
    table.schema().columns().forEach(field -> types.put(field.name(), field.type().toString()));
    rows.require(name, types, type -> typeOf(type).toString());
    PartitionSpec spec = table.spec();
    if (table.specs().size() != 1
        || spec.fields().size() != 1
        || !spec.fields().get(0).transform().toString().equals("month")
        || spec.fields().get(0).sourceId() != idOf(rows.timeColumn())) {
      throw new UserError(
          name + " is not partitioned by month(" + rows.timeColumn() + ") alone; name a new table");
    }
    snapshot = table.currentSnapshot();
    files.clear();
    if (snapshot != null) {
      var scan = table.newScan().useSnapshot(snapshot.snapshotId());
      try (var tasks = scan.includeColumnStats(List.of(rows.timeColumn())).planFiles()) {
        tasks.forEach(task -> files.put(fileOf(task), task.file()));
      }
    }
    return List.copyOf(files.keySet());
  }

  @Override
  public boolean addStamps() throws IOException {
    return calling(
        () -> {
          table.refresh();
          List<Shape.Column> missing =
              rows.shape()
                  .stampsMissingFrom(
                      table.schema().columns().stream().map(Types.NestedField::name).toList());
          if (missing.isEmpty()) {
            return true;
          }
          UpdateSchema update = table.updateSchema();
          missing.forEach(column -> update.addColumn(column.name(), typeOf(column.type())));
          try {
            update.commit();
            return true;
          } catch (CommitFailedException overtaken) {
            return false;
          }
        });
  }

  private DataFile fileOf(FileScanTask task) {
    org.apache.iceberg.DataFile file = task.file();
    if (!task.deletes().isEmpty() || file.format() != FileFormat.PARQUET) {
      throw new UserError(
          name
              + " has delete files, or files that are not Parquet, from another writer; rewrite its"
              + " data files first");
    }
    Integer month = file.partition().get(0, Integer.class);
    Instant least = timeIn(file.lowerBounds());
    Instant greatest = timeIn(file.upperBounds());
    return new DataFile(
        file.location(),
        file.fileSizeInBytes(),
        file.recordCount(),
        month == null ? null : EPOCH.plusMonths(month),
        least == null || greatest == null ? null : new Bounds(least, greatest));
  }

  private @Nullable Instant timeIn(@Nullable Map<Integer, ByteBuffer> bounds) {
    ByteBuffer bound = bounds == null ? null : bounds.get(idOf(rows.timeColumn()));
    Long micros = Conversions.fromByteBuffer(typeOf(Shape.Type.TIME), bound);
    return micros == null ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private Map<Integer, ByteBuffer> boundOf(Instant time) {
    return Map.of(
        idOf(rows.timeColumn()),
        Conversions.toByteBuffer(typeOf(Shape.Type.TIME), time.toEpochMilli() * 1000));
  }

  private int idOf(String column) {
    return table.schema().findField(column).fieldId();
  }

  @Override
  public Map<String, Integer> columnIds() {
    return Maps.toMap(rows.shape().names(), this::idOf);
  }

  @Override
  public String folderOf(@Nullable YearMonth month) {
    String usual = location().replaceFirst("/*$", "") + "/data";
    String data = table.properties().getOrDefault(TableProperties.WRITE_DATA_LOCATION, usual);
    return data + "/" + table.spec().fields().get(0).name() + "=" + month;
  }

  @Override
  public boolean commit(List<DataFile> removed, List<DataFile> added) throws IOException {
    return calling(() -> overwrite(removed, added));
  }

  private boolean overwrite(List<DataFile> removed, List<DataFile> added) {
    OverwriteFiles overwrite =
        table.newOverwrite().conflictDetectionFilter(Expressions.alwaysTrue());
    overwrite.validateNoConflictingData().validateNoConflictingDeletes();
    if (snapshot != null) {
      overwrite.validateFromSnapshot(snapshot.snapshotId());
    }
    removed.forEach(file -> overwrite.deleteFile(requireNonNull(files.get(file))));
    added.forEach(file -> overwrite.addFile(described(file)));
    // A catalog that repeats a request whose answer was lost finds its own commit in the way.
    // Iceberg would take that for a conflict, and delete the files of the live snapshot.
    String id = UUID.randomUUID().toString();
    List<String> unused = new ArrayList<>();
    overwrite.set(COMMIT_ID, id).deleteWith(unused::add);
    try {
      overwrite.commit();
    } catch (ValidationException | CommitFailedException overtaken) {
      table.refresh();
      if (Iterables.any(table.snapshots(), made -> id.equals(made.summary().get(COMMIT_ID)))) {
        return true;
      }
      unused.forEach(table.io()::deleteFile);
      return false;
    }
    unused.forEach(table.io()::deleteFile);
    if (table.currentSnapshot().sequenceNumber() % EXPIRE_EVERY == 0
        && !"false".equals(table.properties().get(TableProperties.GC_ENABLED))) {
      table.expireSnapshots().commit();
    }
    return true;
  }

  private org.apache.iceberg.DataFile described(DataFile file) {
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(
        0,
        file.month() == null ? null : (Integer) (int) EPOCH.until(file.month(), ChronoUnit.MONTHS));
    Map<Integer, ByteBuffer> least =
        file.bounds() == null ? Map.of() : boundOf(file.bounds().least());
    Map<Integer, ByteBuffer> greatest =
        file.bounds() == null ? Map.of() : boundOf(file.bounds().greatest());
    return DataFiles.builder(table.spec())
        .withPath(file.path())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.size())
        .withPartition(partition)
        .withMetrics(new Metrics(file.rows(), null, null, null, null, least, greatest))
        .build();
  }

  @Override
  public void close() throws IOException {
    close(catalog);
  }

  static void close(Catalog catalog) throws IOException {
    if (catalog instanceof Closeable open) {
      open.close();
    }
  }
}
