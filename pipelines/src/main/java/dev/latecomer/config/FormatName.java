package dev.latecomer.config;

import dev.latecomer.plugin.Plugin;
import java.util.List;

/**
 * What reading options needs to know of a format: the values of {@code inputFormat} that mean it.
 */
public interface FormatName extends Plugin {
  /** In lower case, with its own name first. */
  List<String> names();
}
