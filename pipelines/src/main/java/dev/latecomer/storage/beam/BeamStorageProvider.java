package dev.latecomer.storage.beam;

import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.storage.Storage;
import dev.latecomer.storage.StorageProvider;

/** Leaves every URL that has no provider of its own to Beam's file systems. */
@AutoService(Plugin.class)
public final class BeamStorageProvider implements StorageProvider {
  @Override
  public String scheme() {
    return ANY_SCHEME;
  }

  @Override
  public Storage at(String root) {
    return new BeamStorage(root);
  }
}
