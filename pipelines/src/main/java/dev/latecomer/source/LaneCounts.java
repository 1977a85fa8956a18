package dev.latecomer.source;

import dev.latecomer.row.LaneStatus;
import dev.latecomer.time.Verdict;

/** A lane's running figures, for progress and for explaining why much was too late. */
final class LaneCounts {
  long read;
  long late;
  long tooLate;
  long future;
  long unreadable;
  long descents;
  long worstJumpVictims;

  private String worstJumpFile;
  private long worstJumpPosition = -1;
  private long victims;
  private long previousTime = Long.MIN_VALUE;

  LaneCounts(LaneStatus soFar) {
    read = soFar.read();
    late = soFar.late();
    tooLate = soFar.tooLate();
    future = soFar.future();
    unreadable = soFar.unreadable();
    descents = soFar.descents();
    worstJumpFile = soFar.worstJump();
    worstJumpVictims = soFar.worstJumpVictims();
  }

  void addEvent(long time, Verdict verdict, String watermarkFile, long watermarkPosition) {
    descents += time < previousTime ? 1 : 0;
    previousTime = time;
    if (verdict == Verdict.LATE) {
      late++;
    } else if (verdict == Verdict.TOO_LATE) {
      tooLate++;
      if (++victims > worstJumpVictims && !watermarkFile.isEmpty()) {
        worstJumpVictims = victims;
        worstJumpFile = watermarkFile;
        worstJumpPosition = watermarkPosition;
      }
    }
  }

  void watermarkMoved() {
    victims = 0;
  }

  String worstJump() {
    return worstJumpPosition < 0 ? worstJumpFile : worstJumpFile + ":" + worstJumpPosition;
  }
}
