package dev.latecomer.lane;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.time.TimeRules;

/** A lane's running figures, for progress and for explaining why much was too late. */
final class LaneCounts {
  long read;
  long late;
  long tooLate;
  long future;
  long unreadable;
  long filtered;
  long descents;
  String worstJump;
  long worstJumpVictims;

  private String leader = "";
  private long victims;
  private long previousTime = TimeRules.START_OF_TIME;

  LaneCounts(LaneStatus soFar) {
    read = soFar.read();
    late = soFar.late();
    tooLate = soFar.tooLate();
    future = soFar.future();
    unreadable = soFar.unreadable();
    filtered = soFar.filtered();
    descents = soFar.descents();
    worstJump = soFar.worstJump();
    worstJumpVictims = soFar.worstJumpVictims();
  }

  void add(JudgedBlock block) {
    // A lane that was rewound has some of these records in its figures already.
    int first = (int) Math.max(0, Math.min(block.size(), read - block.stamped().sequence(0)));
    Verdicts.Kind[] kinds =
        block.verdicts().stream().map(Verdicts::worst).toArray(Verdicts.Kind[]::new);
    EventBlock events = block.events();
    int[] codes = block.codes();
    long previous = previousTime;
    long older = 0;
    for (int row = first; row < codes.length; row++) {
      if (kinds[codes[row]] == Verdicts.Kind.ON_TIME || addOther(kinds[codes[row]], block, row)) {
        // Half of all events are older than the last, and a branch would be mispredicted.
        older += (events.time(row) - previous) >>> (Long.SIZE - 1);
        previous = events.time(row);
      }
    }
    previousTime = previous;
    descents += older;
    read += block.size() - first;
  }

  /** Returns whether the record's time counts. */
  private boolean addOther(Verdicts.Kind kind, JudgedBlock block, int row) {
    switch (kind) {
      case LATE -> late++;
      case FUTURE -> future++;
      case UNREADABLE -> unreadable++;
      case FILTERED, FILTERED_FUTURE -> filtered++;
      default -> addTooLate(block.stamped().leader(row));
    }
    return block.verdictsOf(row).isEvent();
  }

  private void addTooLate(String behind) {
    tooLate++;
    victims = behind.equals(leader) ? victims + 1 : 1;
    leader = behind;
    if (victims > worstJumpVictims && !leader.isEmpty()) {
      worstJumpVictims = victims;
      worstJump = leader;
    }
  }
}
