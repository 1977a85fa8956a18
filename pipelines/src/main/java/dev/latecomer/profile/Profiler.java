package dev.latecomer.profile;

import dev.latecomer.config.Aggregate;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Reading;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.source.SourceContext;
import dev.latecomer.source.Survey;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/** Reads a log once, in this process and in bounded memory. */
public final class Profiler {
  private static final int TURN = 64;
  private static final int MOST_GROUPS = 100;
  private static final String OTHER_GROUPS = "(others)";

  private final Question question;
  private final JobSpec job;
  private final Predictor predictor;
  private final List<LaneProfile> lanes = new ArrayList<>();
  private final Map<String, Spread> groups = new HashMap<>();
  private long future;
  private long unreadable;
  private String firstFuture = "";

  private Profiler(Question question) {
    this.question = question;
    this.job = question.job();
    this.predictor =
        new Predictor(question.settings(), job.policy(), !job.columns().aggregates().isEmpty());
  }

  public static Profile profile(Question question, Consumer<String> say) throws IOException {
    Profiler profiler = new Profiler(question);
    try {
      profiler.open(say);
      profiler.read();
    } finally {
      for (LaneProfile lane : profiler.lanes) {
        lane.readings.close();
      }
    }
    return profiler.conclude();
  }

  private void open(Consumer<String> say) {
    long[] margins =
        question.settings().stream()
            .flatMapToLong(setting -> LongStream.of(setting.delay(), setting.total()))
            .distinct()
            .sorted()
            .toArray();
    for (int i = 0; i < job.sources().size(); i++) {
      Survey survey = Survey.of(job.sources().get(i), say);
      say.accept("Reading " + Words.harmless(survey.detected()) + ".");
      SourceContext context = new SourceContext(job, i, survey.plan(), "");
      List<String> names = context.laneNames();
      for (int lane = 0; lane < names.size(); lane++) {
        lanes.add(
            new LaneProfile(
                context.source(),
                (job.sources().size() > 1 ? context.source().name() + "/" : "") + names.get(lane),
                context.wholeLane(lane),
                new Waits(margins, job.policy())));
      }
    }
  }

  /**
   * Lanes take turns, the one furthest behind first, so that the log's earlier part is read first.
   */
  private void read() throws IOException {
    long now = System.currentTimeMillis();
    PriorityQueue<LaneProfile> queue =
        new PriorityQueue<>(Comparator.comparingLong(lane -> lane.largest));
    queue.addAll(lanes);
    for (LaneProfile lane = queue.poll(); lane != null; lane = queue.poll()) {
      for (int i = 0; i < TURN && !lane.ended; i++) {
        Reading reading = lane.readings.next();
        if (reading instanceof Event event) {
          add(lane, event, now);
        } else if (reading == null) {
          lane.ended = true;
          lane.readings.close();
        } else {
          unreadable++;
        }
      }
      if (!lane.ended) {
        queue.add(lane);
      }
    }
    predictor.finish();
  }

  private void add(LaneProfile lane, Event event, long now) {
    if (TimeRules.isFuture(
        event.timeMillis(),
        event.arrivalMillis().orElse(now),
        lane.source.maxFutureSkew().toMillis())) {
      firstFuture = future++ == 0 ? event.original().place() : firstFuture;
      return;
    }
    predictor.add(event, lane.largest);
    if (question.by() != null) {
      groups
          .computeIfAbsent(
              groups.size() < MOST_GROUPS || groups.containsKey(event.key())
                  ? event.key()
                  : OTHER_GROUPS,
              added -> new Spread())
          .add(event, lane.largest - event.timeMillis());
    }
    lane.add(event);
  }

  private Profile conclude() {
    Spread all = new Spread();
    Map<String, Spread> sources = new TreeMap<>();
    for (LaneProfile lane : lanes) {
      all.add(lane.spread);
      sources.computeIfAbsent(lane.source.name(), added -> new Spread()).add(lane.spread);
    }
    Spread.Summary whole = all.summary("");
    if (whole.events() == 0) {
      throw new UserError("the input has no event to profile");
    }
    Misses counts = predictor.counts(0, 1);
    List<Profile.Candidate> candidates =
        IntStream.range(0, question.settings().size()).mapToObj(i -> candidate(i, counts)).toList();
    Advisor advisor = new Advisor(question.settings(), question.use(), question.target());
    Optional<Profile.Candidate> chosen = advisor.choose(predictor).map(candidates::get);
    String valueField =
        Aggregate.fieldsOf(job.columns().aggregates()).stream().findFirst().orElse(null);
    chosen.ifPresent(
        candidate -> advisor.conclude(candidate, valueField == null ? "events" : valueField));
    NavigableMap<Long, Double> missingByWait = new TreeMap<>();
    candidates.forEach(
        candidate ->
            missingByWait.put(
                candidate.watermarkDelayMs() + candidate.allowedLatenessMs(),
                candidate.tooLateShare()));
    return new Profile(
        whole.events(),
        whole.outOfOrder(),
        whole.behindMs(),
        whole.arrivalLagMs(),
        question.isOwnGrid()
            ? around(candidates, chosen.orElse(candidates.get(candidates.size() - 1)))
            : candidates,
        chosen.orElse(null),
        future,
        unreadable,
        valueField,
        summaries(sources),
        lanes.stream().map(lane -> lane.spread.summary(lane.name)).toList(),
        summaries(groups),
        findings(
            chosen
                .map(candidate -> candidate.watermarkDelayMs() + candidate.allowedLatenessMs())
                .orElse(0L)),
        advisor.advice,
        chosen.map(candidate -> advisor.command(question.given(), candidate)).orElse(null),
        all.distribution(),
        missingByWait);
  }

  private List<String> findings(long wait) {
    List<String> findings = Findings.of(lanes, groups, question.filled(), wait);
    if (future > 0) {
      findings.add(
          Words.count(future, "record")
              + " dated in the future would be audited, the first at "
              + firstFuture
              + ".");
    }
    if (unreadable > 0) {
      findings.add(Words.count(unreadable, "unreadable record") + " would be audited.");
    }
    if (question.given().get(JobOption.WINDOW).isEmpty()
        && question.given().get(JobOption.SESSION_GAP).isEmpty()) {
      findings.add(
          "With no --window, each event is judged as if its window ended with it, which is the"
              + " worst case.");
    }
    if (job.columns().keepsIds()) {
      findings.add(
          "Retries are not told apart here, so with --idField a run counts fewer late events.");
    }
    return findings;
  }

  private Profile.Candidate candidate(int index, Misses counts) {
    Setting setting = question.settings().get(index);
    Misses weights = predictor.weights;
    boolean sessions = job.policy().isSessions();
    List<IntervalWindow> windows = job.policy().newAssigner().windowsOf("", 0);
    long size = windows.get(0).end().getMillis() - windows.get(0).start().getMillis();
    long step =
        windows.size() == 1
            ? size
            : windows.get(1).start().getMillis() - windows.get(0).start().getMillis();
    return new Profile.Candidate(
        setting.delay(),
        setting.lateness(),
        (long) counts.late(index),
        (long) counts.tooLate(index),
        weights.total == 0 ? 0 : weights.late(index) / weights.total,
        weights.missingAtLast(index),
        sessions ? null : predictor.worstWindow[index],
        waitFor(setting.delay()),
        waitFor(setting.total()),
        sessions ? null : (size + setting.total() + step - 1) / step);
  }

  /** A window waits for the slowest lane. With no arrival times, event time is all there is. */
  private long waitFor(long margin) {
    return job.policy().isSessions()
        ? margin
        : lanes.stream()
            .flatMapToLong(lane -> lane.waits.median(margin).stream())
            .max()
            .orElse(margin);
  }

  /** Of the whole ladder, no wait at all, the chosen steps, and a step or two either side. */
  private static List<Profile.Candidate> around(
      List<Profile.Candidate> all, Profile.Candidate chosen) {
    BiPredicate<Long, Long> isNear =
        (step, centre) ->
            step == 0
                || Set.of(-2, 0, 2)
                    .contains(Setting.LADDER.indexOf(step) - Setting.LADDER.indexOf(centre));
    long total = Math.max(chosen.watermarkDelayMs(), chosen.allowedLatenessMs());
    return all.stream()
        .filter(
            candidate ->
                candidate.equals(chosen)
                    || (isNear.test(candidate.watermarkDelayMs(), total)
                        && isNear.test(candidate.allowedLatenessMs(), total)))
        .toList();
  }

  private static List<Spread.Summary> summaries(Map<String, Spread> spreads) {
    return new TreeMap<>(spreads)
        .entrySet().stream().map(entry -> entry.getValue().summary(entry.getKey())).toList();
  }
}
