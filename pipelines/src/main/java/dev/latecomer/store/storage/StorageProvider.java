package dev.latecomer.store.storage;

import dev.latecomer.plugin.Plugin;

/** The storage seam: it opens the folders of one scheme of URL. */
public interface StorageProvider extends Plugin {
  /** The scheme of a path that is no URL. */
  String NO_SCHEME = "";

  /** The scheme of the provider that takes the URLs which no other does. */
  String ANY_SCHEME = "*";

  /** What comes before {@code ://} in its URLs. */
  String scheme();

  /** It is called often, on workers too, so it opens no connection. */
  Storage at(String root);
}
