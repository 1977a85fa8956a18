package dev.latecomer.plugin;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** The plugins on the class path. Each is made only when its seam is first asked for. */
public final class Plugins {
  private static final List<ServiceLoader.Provider<Plugin>> PROVIDERS =
      ServiceLoader.load(Plugin.class, Plugin.class.getClassLoader()).stream()
          .sorted(Comparator.comparing(provider -> provider.type().getName()))
          .toList();
  private static final Map<Class<?>, List<?>> BY_SEAM = new ConcurrentHashMap<>();

  private Plugins() {}

  /** In order of class name, so that the order of the class path changes nothing. */
  @SuppressWarnings("unchecked") // Each list was filled for its own key.
  public static <T extends Plugin> List<T> of(Class<T> seam) {
    return (List<T>)
        BY_SEAM.computeIfAbsent(
            seam,
            first ->
                PROVIDERS.stream()
                    .filter(provider -> seam.isAssignableFrom(provider.type()))
                    .map(ServiceLoader.Provider::get)
                    .toList());
  }
}
