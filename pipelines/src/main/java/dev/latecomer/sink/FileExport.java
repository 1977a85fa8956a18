package dev.latecomer.sink;

import dev.latecomer.plugin.Plugin;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.beam.sdk.annotations.Internal;

/** Writes rows as a file of typed columns, for {@code export}. It is found by the file's name. */
@Internal
public interface FileExport extends Plugin {
  /** Rows of JSON that can be gone through more than once. */
  interface Source {
    void forEach(Lines.Visitor visitor) throws IOException;
  }

  /** Such as {@code .parquet}. */
  String suffix();

  /** Throws {@link UserError} for a row that the file cannot hold. */
  void write(Shape shape, Source rows, OutputStream file) throws IOException;
}
