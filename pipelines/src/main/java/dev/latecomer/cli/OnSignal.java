package dev.latecomer.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * On Ctrl-C or SIGTERM, stops a command's work, lets it finish speaking, and exits with its code.
 */
final class OnSignal implements AutoCloseable {
  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final Thread hook;

  /** {@code stop} returns false if there is nothing to stop. */
  OnSignal(BooleanSupplier stop) {
    hook =
        new Thread(
            () -> {
              if (stop.getAsBoolean()) {
                Runtime.getRuntime()
                    .halt(exitCode.completeOnTimeout(Main.FAILED, 10, TimeUnit.SECONDS).join());
              }
            },
            "stop");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  int exitWith(int code) {
    exitCode.complete(code);
    return code;
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyShuttingDown) {
      exitCode.complete(Main.FAILED);
    }
  }
}
