package dev.latecomer.storage.beam;

import dev.latecomer.storage.Lease;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;

/**
 * A folder in Cloud Storage. Beam lists, reads and uploads; what needs a condition goes past it.
 */
final class GcsStorage extends BeamStorage {
  GcsStorage(String root) {
    super(root);
  }

  @Override
  public OutputStream create(String name) throws IOException {
    Lease.requireHeld(path(name));
    return super.create(name);
  }

  @Override
  public void publish(String from, String to, boolean survivesPowerLoss) throws IOException {
    object(from).copyTo(written(to));
    object(from).delete();
  }

  @Override
  public boolean publishIfAbsent(String from, String to) throws IOException {
    boolean isFirst = written(to).putIf(null, object(from).bytes()).isPresent();
    object(from).delete();
    return isFirst;
  }

  @Override
  public void delete(String name) throws IOException {
    written(name).delete();
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    for (String name : filesUnder(folder + "/").toList()) {
      delete(name);
    }
  }

  @Override
  public boolean hasLocks() {
    return true;
  }

  @Override
  public Optional<Closeable> lock(String purpose) throws IOException {
    return Lease.acquire(object(purpose + ".lock"));
  }

  @Override
  public boolean isUnlocked(String purpose) throws IOException {
    return Lease.isFree(object(purpose + ".lock"));
  }

  private GcsObject written(String name) throws IOException {
    Lease.requireHeld(path(name));
    return object(name);
  }

  private GcsObject object(String name) {
    return new GcsObject(path(name));
  }
}
