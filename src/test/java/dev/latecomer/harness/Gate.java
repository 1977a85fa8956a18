package dev.latecomer.harness;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes connections on to a server on loopback, and can make that server seem to be gone. */
public final class Gate implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turnedAway = new AtomicInteger();
  private volatile boolean isShut;
  private volatile long answerLimit = Long.MAX_VALUE;

  public Gate(int serverPort) throws IOException {
    start(
        () -> {
          while (true) {
            Socket client = listener.accept();
            if (isShut) {
              turnedAway.incrementAndGet();
              client.close();
              continue;
            }
            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            pass(client, server, Long.MAX_VALUE);
            pass(server, client, answerLimit);
          }
        });
  }

  private void pass(Socket from, Socket to, long limit) throws IOException {
    open.add(from);
    to.setTcpNoDelay(true);
    start(
        () -> {
          try (from;
              to) {
            return ByteStreams.limit(from.getInputStream(), limit).transferTo(to.getOutputStream());
          }
        });
  }

  private static void start(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }

  public String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** Breaks each new connection once it has answered with this many bytes. */
  public void breakAfter(long bytes) {
    answerLimit = bytes;
  }

  public void shut() throws IOException {
    isShut = true;
    for (Socket socket : open) {
      socket.close();
    }
  }

  public int turnedAway() {
    return turnedAway.get();
  }

  public void reopen() {
    isShut = false;
  }

  @Override
  public void close() throws IOException {
    shut();
    listener.close();
  }
}
