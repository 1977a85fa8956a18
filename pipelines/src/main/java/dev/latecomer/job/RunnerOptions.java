package dev.latecomer.job;

import dev.latecomer.config.JobOption;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Beam's own options: checks their names, and adds the settings that exact results depend on. */
public final class RunnerOptions {
  private static final Map<String, String> DIRECT =
      Map.of("enforceImmutability", "false", "enforceEncodability", "false");

  static final Map<String, String> FLINK =
      Map.of(
          // Blocks pass from step to step without being copied.
          "objectReuse", "true",
          // An operator holds the watermark until its bundle ends, and each bundle stores a file.
          "maxBundleSize", "1000000",
          "maxBundleTimeMills", "100",
          // Otherwise rows stay unwritten across a checkpoint, and no window closes while records
          // flow.
          "finishBundleBeforeCheckpointing", "true",
          // Otherwise a task with no lane to read holds the watermark back for ever.
          "shutdownSourcesAfterIdleMs", "0");

  private RunnerOptions() {}

  public static PipelineOptions read(Settings settings, Problems problems) {
    Map<String, String> given = new LinkedHashMap<>(settings.forRunner());
    String runner = given.getOrDefault("runner", "DirectRunner").toLowerCase(Locale.ROOT);
    if (runner.contains("flink")) {
      OptionRegistry.registerOnly(FlinkPipelineOptions.class);
      FLINK.forEach(given::putIfAbsent);
      refuse(given, "fasterCopy", "it counts events twice after a restore", problems);
      refuse(
          given,
          "unalignedCheckpointEnabled",
          "it lets a watermark overtake the records before it",
          problems);
    } else if (runner.contains("direct")) {
      OptionRegistry.registerOnly(DirectOptions.class);
      DIRECT.forEach(given::putIfAbsent);
    } else {
      OptionRegistry.registerAll();
    }
    if (runner.contains("dataflow")) {
      // Beam's own default for it asks Cloud Storage about the bucket.
      given.putIfAbsent("gcpTempLocation", given.getOrDefault("tempLocation", ""));
      Stream.of("project", "region", "tempLocation")
          .filter(name -> given.getOrDefault(name, "").isEmpty())
          .forEach(name -> problems.add("--" + name + " is required on Dataflow"));
      String temporary = given.getOrDefault("gcpTempLocation", "");
      if (!temporary.isEmpty() && !temporary.matches("gs://[a-z0-9][-_.a-z0-9]+[a-z0-9](/.*)?")) {
        problems.add(
            "Dataflow cannot keep temporary files in "
                + Words.quote(temporary)
                + "; write --tempLocation=gs://BUCKET/PATH");
      }
    }
    given.putIfAbsent("appName", "latecomer");
    if (given.getOrDefault("experiments", "").contains("use_sdf_read")) {
      problems.add("--experiments=use_sdf_read gives wrong watermark stamps; remove it");
    }
    try {
      return parse(given);
    } catch (IllegalArgumentException notTheRunners) {
      OptionRegistry.registerAll();
    }
    try {
      return parse(given);
    } catch (IllegalArgumentException e) {
      // Beam stops at the first mistake, so each option is tried alone.
      given.forEach((name, value) -> check(name, value, problems));
      return PipelineOptionsFactory.create();
    }
  }

  /** The settings, changed so that building a pipeline asks Google for nothing. */
  public static Settings offline(Settings settings) {
    Map<String, String> values = new LinkedHashMap<>(settings.values());
    values.put(
        "credentialFactoryClass", "org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory");
    values.put(
        "pathValidatorClass", "org.apache.beam.sdk.extensions.gcp.storage.NoopPathValidator");
    return new Settings(values, settings.sources());
  }

  private static PipelineOptions parse(Map<String, String> options) {
    return PipelineOptionsFactory.fromArgs(
            options.entrySet().stream()
                .map(option -> "--" + option.getKey() + "=" + option.getValue())
                .toArray(String[]::new))
        .create();
  }

  private static void check(String name, String value, Problems problems) {
    try {
      parse(Map.of(name, value));
    } catch (IllegalArgumentException e) {
      Set<String> known = knownNames();
      if (!known.contains(name)) {
        problems.add(
            "--"
                + Words.harmless(name)
                + " is not an option"
                + Words.nearest(name, known)
                    .map(near -> "; did you mean --" + near + "?")
                    .orElse("; see latecomer run --help"));
      } else if (name.equals("runner")) {
        problems.add(
            "--runner="
                + Words.harmless(value)
                + ": use DirectRunner, FlinkRunner or DataflowRunner");
      } else {
        problems.add(
            "--"
                + name
                + " does not take the value "
                + Words.quote(value)
                + "; see Beam's documentation of it");
      }
    }
  }

  private static Set<String> knownNames() {
    Set<String> names =
        new LinkedHashSet<>(Stream.of(JobOption.values()).map(JobOption::key).toList());
    Stream.concat(
            Stream.of(PipelineOptions.class),
            PipelineOptionsFactory.getRegisteredOptions().stream())
        .flatMap(type -> Stream.of(type.getMethods()))
        .map(Method::getName)
        .filter(method -> method.matches("set[A-Z].*"))
        .sorted()
        .forEach(
            setter -> names.add(Character.toLowerCase(setter.charAt(3)) + setter.substring(4)));
    return names;
  }

  private static void refuse(
      Map<String, String> given, String name, String why, Problems problems) {
    if (Boolean.parseBoolean(given.get(name))) {
      problems.add("--" + name + " is refused, because " + why + "; remove it");
    }
  }
}
