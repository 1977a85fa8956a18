package dev.latecomer.profile;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One lane's records, and what has been seen of them. */
final class LaneProfile {
  final SourceSpec source;
  final String name;
  final LaneReader reader;
  final Spread spread = new Spread();
  final Waits waits;
  long largest = TimeRules.START_OF_TIME;
  long events;
  long descents;
  long longestSilence;
  @Nullable TunedLane tuned;

  /** The record that the most later events were behind, and how many. */
  String leap = "";

  long behindLeap;

  private @Nullable EventBlock leaderBlock;
  private int leaderRow;
  private long behindLeader;
  private long previous = TimeRules.START_OF_TIME;

  private final List<LaneProfile> parents;
  private boolean hasStarted;
  private boolean hasEnded;

  LaneProfile(
      SourceSpec source, String name, LaneReader reader, Waits waits, List<LaneProfile> parents) {
    this.parents = parents;
    this.source = source;
    this.name = name;
    this.reader = reader;
    this.waits = waits;
  }

  /** True once, when its parents have ended. It goes on from the one that is furthest behind. */
  boolean tryStart() {
    if (hasStarted || !parents.stream().allMatch(parent -> parent.hasEnded)) {
      return false;
    }
    parents.stream()
        .min(Comparator.comparingLong(parent -> parent.largest))
        .ifPresent(
            parent -> {
              largest = parent.largest;
              leaderBlock = parent.leaderBlock;
              leaderRow = parent.leaderRow;
            });
    if (tuned != null) {
      tuned.follow(parents.stream().map(parent -> requireNonNull(parent.tuned)).toList());
    }
    hasStarted = true;
    return true;
  }

  void end() throws IOException {
    hasEnded = true;
    reader.close();
  }

  void add(EventBlock block, int row) {
    long time = block.time(row);
    spread.add(time, block.arrival(row), largest - time);
    descents += time < previous ? 1 : 0;
    previous = time;
    if (time < largest && ++behindLeader > behindLeap) {
      behindLeap = behindLeader;
      leap = requireNonNull(leaderBlock).originals().place(leaderRow);
    }
    advance(block, row);
    events++;
  }

  /** Lets a record move the largest time, as one that is filtered does too. */
  void advance(EventBlock block, int row) {
    long time = block.time(row);
    if (time > largest) {
      longestSilence = leaderBlock == null ? 0 : Math.max(longestSilence, time - largest);
      largest = time;
      leaderBlock = block;
      leaderRow = row;
      behindLeader = 0;
      waits.advance(time, block.arrival(row));
    }
  }
}
