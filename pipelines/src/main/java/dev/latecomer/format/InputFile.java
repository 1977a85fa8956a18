package dev.latecomer.format;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * One file of a source.
 *
 * @param path where Beam's file systems find it
 * @param name what audit records call it: its path below the input's folder
 */
public record InputFile(String path, String name, long size) implements Serializable {

  /** The contents, unpacked if they are gzipped, whatever the file is called. */
  InputStream open() throws IOException {
    // A channel's stream says that nothing is available on some file systems, and Java's own gzip
    // stream then stops after the first of several members.
    InputStream in =
        new BufferedInputStream(
            Channels.newInputStream(FileSystems.open(FileSystems.matchNewResource(path, false))),
            1 << 16);
    try {
      in.mark(2);
      boolean isGzip = in.read() == 0x1F && in.read() == 0x8B;
      in.reset();
      return isGzip ? new GzipCompressorInputStream(in, true) : in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  UserError unusable(IOException e) {
    return new UserError(
        path
            + (e instanceof EOFException || String.valueOf(e.getMessage()).contains("Truncated")
                ? " is cut short: it ends in the middle of its data; get a whole copy"
                : " cannot be read: " + Words.cause(e)),
        e);
  }
}
