package dev.latecomer.config;

import dev.latecomer.plugin.Plugin;

/** A service that keeps secrets, for references of the form ${KIND:NAME}. */
public interface SecretStore extends Plugin {
  String kind();

  /** Throws {@link UserError} if it cannot be had. */
  String lookUp(String name);
}
