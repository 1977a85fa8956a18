package dev.latecomer.connector.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.DeltaFolder;
import dev.latecomer.harness.Duck;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Postgres;
import dev.latecomer.harness.Spark;
import dev.latecomer.sink.iceberg.StorageFileIo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What Spark's SQL does not write: equality deletes, as in Flink's upserts, and broken history. */
@Tag("lake")
@Tag("servers")
class IcebergInputTest extends JobTest {
  private static final Schema SALES =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "time", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "shop", Types.StringType.get()),
          Types.NestedField.optional(4, "amount", Types.LongType.get()),
          Types.NestedField.optional(5, "v", Types.LongType.get()));

  private final String name = "n" + UUID.randomUUID().toString().substring(0, 8) + ".sales";
  private final JdbcCatalog catalog = new JdbcCatalog();
  private String database;
  private Table table;

  @BeforeEach
  void create() throws Exception {
    database = Postgres.shared().url();
    catalog.initialize(
        "upserts",
        Map.of(
            "uri",
            database,
            "warehouse",
            dir.resolve("lake").toString(),
            "io-impl",
            StorageFileIo.class.getName()));
    table = catalog.createTable(TableIdentifier.parse(name), SALES);
    append("1,00:01,a,10 2,00:02,a,20 3,00:03,b,30 4,00:04,b,40 99,00:30,z,0");
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private Path parquet(String query, String fieldIds) throws Exception {
    Path file = Path.of(table.location(), "data", UUID.randomUUID() + ".parquet");
    return Duck.parquet(file, query, ", FIELD_IDS {" + fieldIds + "}");
  }

  private DataFile data(String rows) throws Exception {
    Path file = parquet(DeltaFolder.select(rows), "id: 1, time: 2, shop: 3, amount: 4, v: 5");
    return DataFiles.builder(table.spec())
        .withPath(file.toString())
        .withFileSizeInBytes(Files.size(file))
        .withRecordCount(rows.split(" ").length)
        .build();
  }

  /** It takes out the earlier rows that have one of these values in a column. */
  private DeleteFile equalTo(String column, String... values) throws Exception {
    int id = SALES.findField(column).fieldId();
    Path file =
        parquet("SELECT unnest(%s) AS %s".formatted(List.of(values), column), column + ": " + id);
    return FileMetadata.deleteFileBuilder(table.spec())
        .ofEqualityDeletes(id)
        .withPath(file.toString())
        .withFileSizeInBytes(Files.size(file))
        .withRecordCount(values.length)
        .build();
  }

  private void append(String rows) throws Exception {
    table.newAppend().appendFile(data(rows)).commit();
  }

  private Cli night() {
    return run(
        "iceberg://" + name,
        "--incremental --idField=id --iceberg.name=upserts --iceberg.uri=" + database);
  }

  private List<String> sums() {
    Cli.ok("reconcile", out());
    return Cli.pick(Cli.rows("results", out()), "key/shop count sum_amount").stream()
        .filter(row -> !row.startsWith("z"))
        .toList();
  }

  private List<String> sparksSums() throws IOException {
    Spark.nameCatalog("upserts", database);
    return Cli.pick(
        Spark.sql(
            "SELECT shop, count(*) AS n, sum(amount) AS total FROM upserts."
                + name
                + " WHERE shop <> 'z' GROUP BY 1 ORDER BY 1"),
        "shop n total");
  }

  @Test
  void tableIsALookupThatIsFollowedThroughAnUpsert() throws Exception {
    run(
            sales("sales.csv", "time,shop,id,amount", "00:01,a,1,1 00:02,b,5,1"),
            "--fields.amount=amount*rate.amount --lookups.rate.keyField=id",
            "--lookups.rate.input=iceberg://" + name,
            "--iceberg.name=upserts --iceberg.uri=" + database)
        .exits(0);
    assertThat(results(), contains("a 00:00 1 0 10"));

    table
        .newRowDelta()
        .addDeletes(equalTo("id", "1"))
        .addRows(data("1,00:01,a,11 5,00:05,b,50"))
        .commit();

    assertThat(sums(), contains("a 1 11", "b 1 50"));
  }

  @Test
  void equalityDeletesTakeOutOnlyTheRowsBeforeThem() throws Exception {
    night().exits(0);

    table
        .newRowDelta()
        .addDeletes(equalTo("id", "1::BIGINT", "2", "7"))
        .addRows(data("2,00:02,c,25"))
        .commit();
    append("1,00:05,a,11 ,00:05,z,0");
    assertThat(night().exits(0).out(), containsString("Read 5 records"));
    assertThat(sums(), contains("a 1 11", "b 2 70", "c 1 25"));

    table.newRowDelta().addDeletes(equalTo("shop", "'b'")).addRows(data("5,00:06,b,50")).commit();
    night().exits(0);
    List<String> expected = sparksSums();
    assertThat(expected, contains("a 1 11", "b 1 50", "c 1 25"));
    assertThat(sums(), is(expected));

    table.newRowDelta().addDeletes(equalTo("id", "NULL::BIGINT")).commit();
    Cli once = run(table.location(), "--overwrite").exits(0);
    assertThat(once.out(), containsString("Read 4 records"));
    assertThat(once.err(), containsString("only its catalog knows"));
    assertThat(sums(), is(expected));
  }

  @Test
  void expiredSnapshotsAreBridgedUnlessTheJobsLastIsAmongThem() throws Exception {
    night().exits(0);
    append("5,00:05,a,1");
    long between = table.currentSnapshot().snapshotId();
    append("6,00:05,a,2");
    table.expireSnapshots().expireSnapshotId(between).commit();
    night().exits(0);
    assertThat(sums(), contains("a 4 33", "b 2 70"));

    long last = table.currentSnapshot().snapshotId();
    append("7,00:05,a,4");
    append("8,00:05,a,8");
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(
        night().exits(2).err(),
        allOf(
            containsString("snapshot " + last + " expired"), containsString("latecomer migrate")));
    Cli.ok("migrate", out(), "--output=" + dir.resolve("new"));
    Cli.ok("reconcile", dir.resolve("new"));
    assertThat(
        Cli.pick(Cli.rows("results --key.shop=a", dir.resolve("new")), "count sum_amount"),
        contains("6 45"));
  }

  @Test
  void fileThatIsNotParquetIsRefusedByName() throws Exception {
    night().exits(0);
    DataFile orc =
        DataFiles.builder(table.spec())
            .withPath(table.location() + "/data/part.orc")
            .withFileSizeInBytes(100)
            .withRecordCount(1)
            .build();
    table.newAppend().appendFile(orc).commit();

    assertThat(
        night().exits(2).err(),
        allOf(containsString("part.orc is ORC"), containsString("write.format.default")));
  }
}
