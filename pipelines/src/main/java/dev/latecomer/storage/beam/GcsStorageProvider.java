package dev.latecomer.storage.beam;

import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.storage.Storage;
import dev.latecomer.storage.StorageProvider;

/** Opens folders on gs://. */
@AutoService(Plugin.class)
public final class GcsStorageProvider implements StorageProvider {
  @Override
  public String scheme() {
    return "gs";
  }

  @Override
  public Storage at(String root) {
    return new GcsStorage(root);
  }
}
