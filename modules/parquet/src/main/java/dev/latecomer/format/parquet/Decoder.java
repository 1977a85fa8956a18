package dev.latecomer.format.parquet;

import java.io.IOException;

/** Decodes one column of a row group into vectors. */
interface Decoder {
  Vector read(int rows) throws IOException;
}
