package dev.latecomer.storage.s3;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Reads one version of an object, and goes on from where it was if the connection breaks. */
final class S3Channel implements SeekableByteChannel {
  private static final int MOST_BREAKS = 8;

  /** Up to this far, reading on is cheaper than a new request. */
  private static final long NEAR = 256 << 10;

  private final S3Key object;
  private final String tag;
  private final long size;
  private @Nullable ResponseInputStream<GetObjectResponse> stream;
  private long streamAt;
  private long position;
  private boolean isOpen = true;

  S3Channel(S3Key object) throws IOException {
    this.object = object;
    this.stream = object.get(0, null);
    this.tag = stream.response().eTag();
    this.size = stream.response().contentLength();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    if (position >= size) {
      return -1;
    }
    byte[] bytes = into.hasArray() ? into.array() : new byte[into.remaining()];
    for (int breaks = 0; ; breaks++) {
      if (stream == null || position < streamAt || position - streamAt > NEAR) {
        drop();
        stream = object.get(position, tag);
        streamAt = position;
      }
      try {
        stream.skipNBytes(position - streamAt);
        int count =
            stream.read(
                bytes,
                into.hasArray() ? into.arrayOffset() + into.position() : 0,
                into.remaining());
        if (count < 0) {
          throw new IOException("the answer ended early");
        }
        if (into.hasArray()) {
          into.position(into.position() + count);
        } else {
          into.put(bytes, 0, count);
        }
        position += count;
        streamAt = position;
        return count;
      } catch (IOException | SdkException e) {
        drop();
        if (breaks == MOST_BREAKS || Thread.currentThread().isInterrupted()) {
          throw new IOException(
              "the connection for " + object.url() + " keeps breaking: " + e.getMessage(), e);
        }
      }
    }
  }

  private void drop() {
    if (stream != null) {
      if (streamAt < size) {
        stream.abort();
      }
      IOUtils.closeQuietly(stream);
      stream = null;
    }
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long to) {
    position = to;
    return this;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long to) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return isOpen;
  }

  @Override
  public void close() {
    isOpen = false;
    drop();
  }
}
