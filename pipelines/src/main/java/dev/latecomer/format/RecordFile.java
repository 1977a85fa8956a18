package dev.latecomer.format;

import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Original;
import dev.latecomer.problem.UserError;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the records of one file, from its start or from where an earlier reader stopped. */
public final class RecordFile implements Closeable {
  private final InputFile file;
  private final Layout layout;
  private final InputStream in;
  private final FieldSpec wanted;
  private final RecordScanner scanner;
  private final Fields fields;

  private RecordFile(
      InputFile file, Layout layout, InputStream in, FieldSpec wanted, long offset, long line)
      throws IOException {
    this.file = file;
    this.layout = layout;
    this.in = in;
    this.wanted = wanted;
    Splitter splitter = layout.splitter();
    this.fields = layout.fields(splitter, wanted.all(), this::hasExactName);
    // What lies around wrapped records can be known only by going through it from the start.
    boolean isWrapped = layout.wrapper() != null;
    this.scanner =
        new RecordScanner(file.name(), in, splitter, isWrapped ? 0 : offset, isWrapped ? 1 : line);
    try {
      if (isWrapped) {
        passRecordsBefore(offset);
      } else if (offset > 0) {
        in.skipNBytes(offset - 1);
        int before = in.read();
        if (before < 0) {
          throw new EOFException();
        }
        if (layout.kind() == Layout.Kind.JSON_LINES && before != '\n' && before != '\r') {
          scanner.startMidLine();
        }
      }
    } catch (IOException | UserError e) {
      in.close();
      throw e;
    }
  }

  private void passRecordsBefore(long offset) throws EOFException {
    while (offset() < offset) {
      if (next() == null && offset() < offset) {
        throw new EOFException();
      }
    }
  }

  /** Reads the file again to tell, so it is asked only when a record has another letter case. */
  private boolean hasExactName(String name) {
    try (RecordFile again =
        new RecordFile(
            file,
            layout,
            Encodings.asUtf8(file.open(), Charset.forName(layout.encoding())),
            wanted,
            layout.dataOffset(),
            layout.dataLine())) {
      return Stream.generate(again::next)
          .takeWhile(Objects::nonNull)
          .anyMatch(new ExactName(name)::isIn);
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }

  public static RecordFile open(InputFile file, SourceSpec source) {
    return open(file, source, 0, 1);
  }

  /** Goes on from an {@link #offset} and {@link #line} that an earlier reader reported. */
  public static RecordFile open(InputFile file, SourceSpec source, long offset, long line) {
    try {
      Layout layout;
      try (InputStream head = file.open()) {
        layout =
            LayoutDetector.detect(
                file.name(),
                head.readNBytes(LayoutDetector.HEAD_BYTES),
                source.format(),
                source.fields());
      }
      return new RecordFile(
          file,
          layout,
          Encodings.asUtf8(file.open(), Charset.forName(layout.encoding())),
          source.fields(),
          Math.max(offset, layout.dataOffset()),
          offset == 0 ? layout.dataLine() : line);
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }

  /** The next record, or null at the end. */
  public @Nullable Original next() {
    try {
      return scanner.next();
    } catch (IOException e) {
      throw file.unusable(e);
    } catch (BadValue e) {
      throw new UserError(file.name() + ":" + scanner.line() + ": " + e.reason(), e);
    }
  }

  public Layout layout() {
    return layout;
  }

  public Fields fields() {
    return fields;
  }

  public long offset() {
    return scanner.offset();
  }

  public long line() {
    return scanner.line();
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw file.unusable(e);
    }
  }
}
