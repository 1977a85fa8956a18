package dev.latecomer.profile;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.source.Readings;
import dev.latecomer.time.TimeRules;
import org.jspecify.annotations.Nullable;

/** One lane's records, and what has been seen of them. */
final class LaneProfile {
  final SourceSpec source;
  final String name;
  final Readings readings;
  final Spread spread = new Spread();
  final Waits waits;
  long largest = TimeRules.START_OF_TIME;
  long events;
  long descents;
  long longestSilence;
  boolean ended;

  /** The record that the most later events were behind, and how many. */
  String leap = "";

  long behindLeap;

  private @Nullable Original leader;
  private long behindLeader;
  private long previous = TimeRules.START_OF_TIME;

  LaneProfile(SourceSpec source, String name, Readings readings, Waits waits) {
    this.source = source;
    this.name = name;
    this.readings = readings;
    this.waits = waits;
  }

  void add(Event event) {
    long time = event.timeMillis();
    spread.add(event, largest - time);
    descents += time < previous ? 1 : 0;
    previous = time;
    if (time > largest) {
      longestSilence = events == 0 ? 0 : Math.max(longestSilence, time - largest);
      largest = time;
      leader = event.original();
      behindLeader = 0;
      waits.advance(event);
    } else if (time < largest && ++behindLeader > behindLeap) {
      behindLeap = behindLeader;
      leap = requireNonNull(leader).place();
    }
    events++;
  }
}
