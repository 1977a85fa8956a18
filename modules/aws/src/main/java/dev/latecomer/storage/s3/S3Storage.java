package dev.latecomer.storage.s3;

import dev.latecomer.storage.Lease;
import dev.latecomer.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.output.DeferredFileOutputStream;
import org.apache.commons.io.output.ProxyOutputStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A folder in a bucket, where an object appears whole and durable.
 *
 * <p>A job that is detached from its {@code run} holds no lock. Embedded Flink keeps its
 * checkpoints on local disk, so after a kill a stream on S3 rewinds.
 */
record S3Storage(String location) implements Storage {
  /** A file that is being written moves from memory to a temporary file at this size. */
  private static final int MOST_IN_MEMORY = 4 << 20;

  @Override
  public List<Entry> list(String folder) throws IOException {
    return under(folder).objects(false).stream()
        .map(
            object ->
                new Entry(
                    nameOf(object.key()),
                    object.size(),
                    Objects.requireNonNullElse(object.eTag(), "")))
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  @Override
  public List<String> subfolders(String folder) throws IOException {
    List<String> found =
        under(folder)
            .list(
                false,
                pages ->
                    pages.commonPrefixes().stream()
                        .map(one -> nameOf(one.prefix()).replaceFirst("/$", ""))
                        .toList());
    // Some servers go on listing a folder that has been emptied.
    List<String> holding = new ArrayList<>();
    for (String name : found) {
      if (holdsAny(name, any -> true)) {
        holding.add(name);
      }
    }
    return holding.stream().sorted().toList();
  }

  @Override
  public boolean holdsAny(Predicate<String> byName) throws IOException {
    return holdsAny("", byName);
  }

  private boolean holdsAny(String folder, Predicate<String> byName) throws IOException {
    return under(folder)
        .list(
            true,
            pages -> S3Key.filesIn(pages).anyMatch(object -> byName.test(nameOf(object.key()))));
  }

  @Override
  public InputStream open(String name) throws IOException {
    return Channels.newInputStream(new S3Channel(keyOf(name)));
  }

  @Override
  public OutputStream create(String name) {
    DeferredFileOutputStream held =
        DeferredFileOutputStream.builder()
            .setThreshold(MOST_IN_MEMORY)
            .setPrefix("latecomer-upload-")
            .get();
    return new ProxyOutputStream(held) {
      private boolean isClosed;

      @Override
      public void close() throws IOException {
        if (isClosed) {
          return;
        }
        isClosed = true;
        held.close();
        try {
          written(name)
              .put(
                  held.isInMemory()
                      ? RequestBody.fromBytes(held.getData())
                      : RequestBody.fromFile(held.getPath()));
        } finally {
          if (!held.isInMemory()) {
            Files.deleteIfExists(held.getPath());
          }
        }
      }
    };
  }

  @Override
  public void publish(String from, String to, boolean survivesPowerLoss) throws IOException {
    keyOf(from).copyTo(written(to));
    keyOf(from).delete();
  }

  @Override
  public boolean publishIfAbsent(String from, String to) throws IOException {
    byte[] bytes =
        keyOf(from)
            .getAll()
            .orElseThrow(() -> new NoSuchFileException(keyOf(from).url()))
            .asByteArray();
    boolean isFirst = written(to).putIf(null, bytes).isPresent();
    keyOf(from).delete();
    return isFirst;
  }

  @Override
  public void delete(String name) throws IOException {
    written(name).delete();
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    for (S3Object object : under(folder).objects(true)) {
      delete(nameOf(object.key()));
    }
  }

  @Override
  public boolean hasLocks() {
    return true;
  }

  @Override
  public Optional<Closeable> lock(String purpose) throws IOException {
    return Lease.acquire(keyOf(purpose + ".lock"));
  }

  @Override
  public boolean isUnlocked(String purpose) throws IOException {
    return Lease.isFree(keyOf(purpose + ".lock"));
  }

  @Override
  public boolean isShared() {
    return true;
  }

  private S3Key written(String name) throws IOException {
    Lease.requireHeld(keyOf(name).url());
    return keyOf(name);
  }

  private S3Key keyOf(String name) {
    return S3Key.of(location + "/" + name);
  }

  private S3Key under(String folder) {
    return keyOf(folder.isEmpty() ? "" : folder + "/");
  }

  private String nameOf(String key) {
    return key.substring(under("").key().length());
  }
}
