package dev.latecomer.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lock that expires with its owner. It is an object that the owner rewrites every two seconds,
 * each time on the condition that nobody else has. An empty one is free, and so is one that has
 * been left alone for the lease's length. No machine's clock is held against another's.
 */
public final class Lease implements Closeable {
  /** The object of a store that has conditional writes. */
  public interface LockObject {
    String url();

    Optional<Seen> look() throws IOException;

    /**
     * Writes it if it has this tag, or with none if it is absent. Returns its new tag, or nothing
     * if the condition failed.
     */
    Optional<String> putIf(@Nullable String tag, byte[] bytes) throws IOException;

    void delete() throws IOException;
  }

  /**
   * The object as it was found.
   *
   * @param serverDate the reply's Date header, if it had one
   */
  public record Seen(String tag, long size, Instant modified, @Nullable String serverDate) {
    /** Both times are the server's. */
    boolean isFree() {
      return size == 0
          || (serverDate != null
              && modified
                  .plus(LENGTH)
                  .isBefore(Instant.from(DateTimeFormatter.RFC_1123_DATE_TIME.parse(serverDate))));
    }
  }

  private static final Duration RENEWAL = Duration.ofSeconds(2);
  private static final Duration LENGTH = Duration.ofSeconds(20);
  private static final long LOOK_EVERY_MILLIS = 500;
  private static final Set<Lease> HELD = ConcurrentHashMap.newKeySet();

  private final LockObject object;
  private final String folder;
  private final Thread renewer = new Thread(this::keepRenewing, "lease");
  private String tag;
  private volatile long renewedAt;
  private volatile boolean isLost;
  private volatile boolean isClosed;

  private Lease(LockObject object, String tag, long takenAt) {
    this.object = object;
    this.folder = object.url().substring(0, object.url().lastIndexOf('/') + 1);
    this.tag = tag;
    this.renewedAt = takenAt;
  }

  /**
   * If another has it, this waits to see whether that one is alive: until its next renewal, or the
   * end of its lease.
   */
  public static Optional<Closeable> acquire(LockObject object) throws IOException {
    Optional<Seen> found = object.look();
    String seen = found.map(Seen::tag).orElse(null);
    for (long since = System.nanoTime();
        !isFree(found) && System.nanoTime() - since < LENGTH.toNanos(); ) {
      Patience.pause(LOOK_EVERY_MILLIS);
      found = object.look();
      if (!isFree(found) && !found.orElseThrow().tag().equals(seen)) {
        return Optional.empty();
      }
    }
    long now = System.nanoTime();
    Optional<String> taken = object.putIf(found.map(Seen::tag).orElse(null), unique());
    if (taken.isEmpty()) {
      return Optional.empty();
    }
    if (object.putIf(null, unique()).isPresent()) {
      object.delete();
      throw new UserError(
          object.url()
              + " cannot be locked, because its server ignores conditional writes; use one that has"
              + " them, or a local folder");
    }
    Lease lease = new Lease(object, taken.get(), now);
    HELD.add(lease);
    lease.renewer.setDaemon(true);
    lease.renewer.start();
    return Optional.of(lease);
  }

  public static boolean isFree(LockObject object) throws IOException {
    return isFree(object.look());
  }

  private static boolean isFree(Optional<Seen> found) {
    return found.map(Seen::isFree).orElse(true);
  }

  /**
   * Throws if this process has locked a folder that holds the object, and another has taken the
   * lock since. A lease that may have lapsed is renewed first.
   */
  public static void requireHeld(String url) throws IOException {
    for (Lease lease : HELD) {
      if (url.startsWith(lease.folder)) {
        if (System.nanoTime() - lease.renewedAt > LENGTH.toNanos() / 2) {
          lease.renew();
        }
        if (lease.isLost) {
          throw new UserError(
              "another run has taken "
                  + lease.object.url()
                  + ", while this one was paused or cut off; this one has stopped writing there");
        }
      }
    }
  }

  private void keepRenewing() {
    while (!isClosed && !isLost) {
      LockSupport.parkNanos(RENEWAL.toNanos());
      try {
        renew();
      } catch (IOException | UserError e) {
        // The next write finds the lease old, tries again, and reports the failure.
      }
    }
  }

  private synchronized void renew() throws IOException {
    if (!isClosed && !isLost) {
      long now = System.nanoTime();
      Optional<String> renewed = object.putIf(tag, unique());
      isLost = renewed.isEmpty();
      tag = renewed.orElse(tag);
      renewedAt = now;
    }
  }

  private static byte[] unique() {
    return UUID.randomUUID().toString().getBytes(UTF_8);
  }

  @Override
  public synchronized void close() throws IOException {
    HELD.remove(this);
    boolean isHeld = !isClosed && !isLost;
    isClosed = true;
    LockSupport.unpark(renewer);
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (isHeld) {
        object.putIf(tag, new byte[0]);
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
