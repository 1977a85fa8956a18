package dev.latecomer.storage.local;

import com.google.auto.service.AutoService;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.storage.Storage;
import dev.latecomer.storage.StorageProvider;
import java.nio.file.Path;

/** Opens plain paths. */
@AutoService(Plugin.class)
public final class LocalStorageProvider implements StorageProvider {
  @Override
  public String scheme() {
    return NO_SCHEME;
  }

  @Override
  public Storage at(String root) {
    return new LocalStorage(Path.of(root));
  }
}
