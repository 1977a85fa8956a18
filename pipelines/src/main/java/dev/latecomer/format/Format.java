package dev.latecomer.format;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.FormatName;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.file.InputFile;
import java.io.IOException;
import java.util.List;

/**
 * One way of writing records. It is found by {@code inputFormat}, or else by a file's first bytes.
 *
 * <p>A format of text gives {@code TextReader} a {@code Splitter}. One with types may hand over
 * {@code TypedColumn}s.
 */
public interface Format extends FormatName {
  /** How well a file's start suits a format, best first. */
  enum Fit {
    CERTAIN,
    LIKELY,
    POSSIBLE,
    NONE
  }

  Fit fit(Head head);

  /**
   * The file's layout, whose kind starts with this format's name in capitals. Throws {@link
   * UserError} if the file is not in this format, or lacks a wanted field.
   */
  Layout detect(Head head, SourceSpec source) throws IOException;

  /** Reads from an offset and line that an earlier reader reported, or from those of the layout. */
  RecordReader open(InputFile file, Layout layout, FieldSpec wanted, long offset, long line)
      throws IOException;

  /** The layout of a log whose messages are one record each, from a sample of them in UTF-8. */
  Layout detectMessages(String place, List<Original> sample, SourceSpec source) throws IOException;

  /** A reader of fields, for records that come one at a time. */
  Fields fields(Layout layout, List<String> wanted);

  default Fields fields(Layout layout, SourceSpec source) {
    return fields(layout, source.fields().all());
  }

  /** The layout in words, without its encoding. */
  String describe(Layout layout);
}
