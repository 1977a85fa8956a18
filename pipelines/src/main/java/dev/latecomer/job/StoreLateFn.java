package dev.latecomer.job;

import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.RecordColumns;
import dev.latecomer.row.Span;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.util.function.LongFunction;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** Stores the records that are counted late. */
final class StoreLateFn extends StoreFn<Selection> {
  private static final long serialVersionUID = 1L;

  private final JobSpec job;
  private transient @Nullable RecordColumns columns;

  StoreLateFn(Transaction transaction, JobSpec job) {
    super(transaction, job);
    this.job = job;
  }

  @ProcessElement
  public void store(@Element Selection late) throws IOException {
    columns = columns == null ? new RecordColumns(job) : columns;

    Verdicts verdicts = late.verdicts();
    if (job.policy().isSessions()) {
      store(late, time -> new Span(time, job.policy().sessionEnd(time)), columns);
      return;
    }
    for (IntervalWindow window :
        verdicts.windows().subList(verdicts.tooLate(), verdicts.tooLate() + verdicts.late())) {
      store(late, time -> Span.of(window), columns);
    }
  }

  private void store(Selection late, LongFunction<Span> windowAt, RecordColumns into)
      throws IOException {
    InProgressFile file = file(FileKind.LATE);
    into.add(
        RecordColumns.Fate.LATE,
        late.block(),
        late.rows(),
        file.table(into.schema),
        (out, row) -> {
          Span window = windowAt.apply(late.block().events().time(row));
          file.cover(window.start());
          into.write(window, out);
        });
  }
}
