package dev.latecomer.problem;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/**
 * Waits for a server that has gone away. One that has never answered is not waited for, because its
 * address is more likely wrong.
 */
public final class Patience {
  private static final Duration LONGEST = Duration.ofMinutes(2);
  private static final long LONGEST_PAUSE_MILLIS = 5000;

  /** A call to the server. Its {@link IOException} is worth another try. */
  public interface Call<T> {
    T make() throws IOException;
  }

  private volatile boolean hasAnswered;

  /** For a server that another process of the job has already reached. */
  public static Patience afterFirstContact() {
    Patience patience = new Patience();
    patience.hasAnswered = true;
    return patience;
  }

  public boolean hasAnswered() {
    return hasAnswered;
  }

  public <T> T with(Call<T> call) throws IOException {
    long deadline = System.nanoTime() + LONGEST.toNanos();
    for (long pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        T answer = call.make();
        hasAnswered = true;
        return answer;
      } catch (IOException e) {
        if (!hasAnswered || System.nanoTime() - deadline > 0) {
          throw e;
        }
      }
      pause(pause);
    }
  }

  public static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("it was stopped");
    }
  }
}
