package dev.latecomer.runner;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.ServiceLoader;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;

/**
 * Tells Beam of option interfaces as they are needed. Left alone, it checks those of every runner
 * and connector against each other when it is first used, which is a fifth of a small run.
 */
final class OptionRegistry {
  private OptionRegistry() {}

  /** Registers this interface, and keeps Beam, if this is its first use, from finding the rest. */
  static void registerOnly(Class<? extends PipelineOptions> options) {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(
        new ClassLoader(usual) {
          @Override
          public Enumeration<URL> getResources(String name) throws IOException {
            return name.endsWith(PipelineOptionsRegistrar.class.getName())
                ? Collections.emptyEnumeration()
                : super.getResources(name);
          }
        });
    try {
      PipelineOptionsFactory.getRegisteredOptions();
    } finally {
      thread.setContextClassLoader(usual);
    }
    PipelineOptionsFactory.register(options);
  }

  static void registerAll() {
    for (PipelineOptionsRegistrar registrar : ServiceLoader.load(PipelineOptionsRegistrar.class)) {
      registrar.getPipelineOptions().forEach(PipelineOptionsFactory::register);
    }
  }
}
