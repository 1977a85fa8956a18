package dev.latecomer.job;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.config.JobSpec;
import dev.latecomer.lane.SourceBatch;
import dev.latecomer.row.Crossing;
import dev.latecomer.row.Receipt;
import dev.latecomer.row.RecordColumns;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.progress.Receipts;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.table.Column;
import dev.latecomer.table.TableWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the readers' own accounts: their receipts, their clocks, and each version if records can
 * be amended. It passes on how far each lane has come.
 */
final class StoreReceiptsFn extends StoreFn<SourceBatch> {
  private static final long serialVersionUID = 1;

  /** A question about a few minutes reads whole files, so they are kept to about this many rows. */
  private static final int MOST_VERSIONS = 1 << 18;

  private final boolean keepsVersions;
  private final JobSpec job;
  private transient @Nullable RecordColumns columns;

  /** A page's receipt comes again each time that the page grows. */
  private final Map<Receipts.Page, Receipt> longest = new LinkedHashMap<>();

  StoreReceiptsFn(Transaction transaction, JobSpec job) {
    super(transaction, job);
    this.job = job;
    this.keepsVersions = job.counting().amends();
  }

  @ProcessElement
  public void store(@Element SourceBatch batch, @Timestamp org.joda.time.Instant timestamp)
      throws IOException {
    for (Receipt receipt : batch.receipts) {
      longest.merge(
          Receipts.Page.of(receipt), receipt, BinaryOperator.maxBy(Receipts.SHORTEST_FIRST));
    }
    for (Crossing crossing : batch.crossings) {
      file(FileKind.CROSSINGS).add(crossing);
    }
    for (JudgedBlock block : keepsVersions ? batch.blocks : List.<JudgedBlock>of()) {
      storeVersions(block);
    }
    report(new StatusUpdate(batch.lanes, 0, false), timestamp);
  }

  @Override
  void flush() throws IOException {
    for (Receipt receipt : longest.values()) {
      file(FileKind.RECEIPTS).add(receipt);
    }
    longest.clear();
  }

  private void storeVersions(JudgedBlock block) throws IOException {
    columns = columns == null ? new RecordColumns(job) : columns;
    StampedBlock stamped = block.stamped();
    InProgressFile file = file(FileKind.VERSIONS);
    block.verdicts().stream()
        .flatMap(verdicts -> verdicts.windows().stream().skip(verdicts.tooLate()))
        .forEach(window -> file.cover(window.start().getMillis()));
    // A file with no span would be read by every later reconcile.
    if (block.verdicts().stream().noneMatch(Verdicts::isCounted)) {
      file.cover(stamped.watermark(0));
    }
    TableWriter table = file.table(columns.schema);
    columns.writeStretch(
        stamped.lane(),
        stamped.sequence(0),
        stamped.sequence(block.size() - 1) + 1,
        table.beginRow());
    table.endRow();
    int[] rows = Rows.filter(Rows.upTo(block.size()), row -> block.verdictsOf(row).isCounted());
    if (job.policy().isSessions()) {
      IntStream.of(rows).forEach(row -> file.cover(block.events().time(row)));
    }
    Column missed = columns.missed;
    boolean mayHaveMissed =
        block.verdicts().stream().anyMatch(some -> some.isCounted() && some.tooLate() > 0);
    columns.add(
        RecordColumns.Fate.VERSION,
        stamped,
        rows,
        table,
        (out, row) -> {
          if (mayHaveMissed && block.verdictsOf(row).tooLate() > 0) {
            out.whole(missed, block.verdictsOf(row).tooLate());
          }
        });
    if (table.count() >= MOST_VERSIONS) {
      endFile(FileKind.VERSIONS);
    }
  }
}
