package dev.latecomer.model;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A made-up log and the settings to run it with. Times are epoch milliseconds. */
public record Log(
    List<List<Entry>> lanes, Windows windows, long delay, long lateness, boolean ids) {
  public static final long FOREVER = Long.MAX_VALUE / 4;

  /** A record. A null time makes it unreadable, and a null amount is an empty value. */
  public record Entry(Long time, String key, BigDecimal amount, String id) {
    public String csv() {
      return (time == null ? "soon" : Instant.ofEpochMilli(time))
          + ","
          + key
          + ","
          + (amount == null ? "" : amount)
          + ","
          + id;
    }
  }

  /** Sessions have a gap as their size and may have a limit as their step; sliding ones a slide. */
  public record Windows(Kind kind, long size, long step) {}

  public enum Kind {
    FIXED,
    SLIDING,
    SESSIONS,
    DAYS,
    WEEKS,
    MONTHS
  }

  public static final ZoneId ZONE = ZoneId.of("America/Sao_Paulo");

  public String options() {
    String window =
        switch (windows.kind) {
          case FIXED -> "--window=" + windows.size + "ms";
          case SLIDING -> "--window=" + windows.size + "ms --slide=" + windows.step + "ms";
          case SESSIONS ->
              "--sessionGap="
                  + windows.size
                  + "ms"
                  + (windows.step == 0 ? "" : " --maxSessionLength=" + windows.step + "ms");
          case DAYS -> "--window=1d";
          case WEEKS -> "--window=1w";
          case MONTHS -> "--window=1mo";
        };
    return window
        + " --timeZone="
        + ZONE
        + " --timeField=time --timeFormat=iso --keyField=shop"
        + " --aggregate=count,sum:amount,min:amount,avg:amount --watermarkDelay="
        + delay
        + "ms --allowedLateness="
        + (lateness == FOREVER ? "forever" : lateness + "ms")
        + (ids ? " --idField=id" : "");
  }

  /** Writes a file for each lane, and returns the options that read them. */
  public String writeTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (int i = 0; i < lanes.size(); i++) {
      Files.write(
          folder.resolve(i + ".csv"),
          Stream.concat(Stream.of("time,shop,amount,id"), lanes.get(i).stream().map(Entry::csv))
              .toList());
    }
    return "--filesAs=partitions --input=" + folder;
  }

  /** Times fall on a coarse grid, give or take a millisecond, so that boundaries are often hit. */
  public static Log random(Kind kind, long seed, int... laneSizes) {
    Random random = new Random(seed);
    long tick =
        switch (kind) {
          case DAYS -> 6 * 3_600_000L;
          case WEEKS -> 24 * 3_600_000L;
          case MONTHS -> 5 * 24 * 3_600_000L;
          default -> 1000;
        };
    // Sao Paulo skipped midnight on 4 November 2018. Other logs start just before 1970.
    long origin =
        tick > 1000
            ? Instant.parse("2018-11-01T03:00:00Z").toEpochMilli()
            : random.nextBoolean() ? -20_000 : 1_704_067_200_000L;
    long size = tick * (2 + random.nextInt(4));
    long step =
        kind == Kind.SLIDING
            ? tick * (1 + random.nextInt(2))
            : kind == Kind.SESSIONS && random.nextInt(3) == 0 ? size * 3 : 0;
    List<List<Entry>> lanes = new ArrayList<>();
    for (int length : laneSizes) {
      List<Entry> lane = new ArrayList<>();
      long now = origin + tick * random.nextInt(5);
      for (int i = 0; i < length; i++) {
        now += tick * (random.nextInt(12) == 0 ? 6 : random.nextInt(2));
        long time =
            now
                - (random.nextInt(3) == 0 ? tick * random.nextInt(12) : 0)
                - (random.nextInt(5) == 0 ? 1 : 0);
        int oddity = i == 0 ? 9 : random.nextInt(25);
        lane.add(
            new Entry(
                oddity == 0 ? null : Long.valueOf(oddity == 1 ? 32_503_680_000_000L : time),
                List.of("a", "b", "").get(random.nextInt(3)),
                oddity == 2 ? null : BigDecimal.valueOf(random.nextInt(2000) - 500, 2),
                List.of("x", "y", "z", "").get(random.nextInt(4))));
      }
      lanes.add(lane);
    }
    return new Log(
        lanes,
        new Windows(kind, size, step),
        tick * random.nextInt(3),
        random.nextInt(10) == 0 ? FOREVER : tick * random.nextInt(5),
        kind != Kind.SESSIONS && random.nextBoolean());
  }
}
