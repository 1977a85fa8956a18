package dev.latecomer.format.file;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;

/**
 * Unpacks every frame of a zstd file. The library's own stream can end quietly inside any frame but
 * the first.
 */
final class ZstdFrames extends InputStream {
  private static final int BUFFER_BYTES = 1 << 15;

  private final ReadableByteChannel in;
  private final ZstdDecompressCtx context = new ZstdDecompressCtx();
  private final ByteBuffer packed = ByteBuffer.allocateDirect(BUFFER_BYTES).flip();
  private final ByteBuffer unpacked = ByteBuffer.allocateDirect(BUFFER_BYTES).flip();
  private boolean isBetweenFrames = true;

  ZstdFrames(InputStream in) {
    this.in = Channels.newChannel(in);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int from, int length) throws IOException {
    while (!unpacked.hasRemaining()) {
      boolean hasEnded = false;
      if (!packed.hasRemaining()) {
        hasEnded = in.read(packed.clear()) < 0;
        packed.flip();
      }
      if (hasEnded && isBetweenFrames) {
        return -1;
      }
      try {
        isBetweenFrames = context.decompressDirectByteBufferStream(unpacked.clear(), packed);
      } catch (ZstdException e) {
        throw new IOException("its zstd data is corrupt: " + e.getMessage(), e);
      } finally {
        unpacked.flip();
      }
      if (hasEnded && !isBetweenFrames && !unpacked.hasRemaining()) {
        throw new EOFException();
      }
    }
    int count = Math.min(length, unpacked.remaining());
    unpacked.get(target, from, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    context.close();
    in.close();
  }
}
