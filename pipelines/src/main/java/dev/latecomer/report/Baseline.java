package dev.latecomer.report;

import dev.latecomer.html.HtmlPage;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.story.Step;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The figure that was reported, which a page compares the present one with. */
interface Baseline {
  /** Throws {@link UserError} if the request names a close that there is not. */
  static Baseline of(JobFolder folder, Request request) throws IOException {
    if (request.asOf() != null) {
      return new DatedBaseline(folder, request.asOf());
    }
    Signed signed = new Signed(folder);
    boolean isSigned =
        signed
            .last()
            .filter(last -> request.rows().from() < last.through().toEpochMilli())
            .isPresent();
    return isSigned || request.close() != null
        ? new SignedBaseline(folder, signed.required(), request)
        : new NoBaseline(folder);
  }

  /** What the figure is called, or nothing if none was reported. */
  Optional<String> label();

  /** What the figure did, such as "was signed at". */
  String verb();

  void read(RowChoice rows, Accounts accounts) throws IOException;

  /** Visits the records that have moved the wanted rows since. */
  void steps(RowChoice rows, Predicate<Cell> isWanted, BiConsumer<Cell, Step> visitor)
      throws IOException;

  /** Who signed. Like the methods below, it is for after {@link #read}. */
  default String signers() {
    return "not signed";
  }

  /** Says what is left out. */
  void addNotes(HtmlPage page);

  /** Says which closes have taken in which moves. */
  default void addPostings(Difference figure, Difference move, Amounts amounts, HtmlPage page) {}
}
