package dev.latecomer.sink.redis;

import com.google.auto.service.AutoService;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.Secrets;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Sink;
import dev.latecomer.sink.WriteRows;
import dev.latecomer.sink.item.StoreUrl;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps sorted sets in Redis up to date. */
@AutoService(Plugin.class)
public final class RedisSink implements Sink {
  static final Pattern PLACE =
      Pattern.compile(
          "redis://(?<host>[\\w.-]+|\\[[\\da-fA-F:]+])(?::(?<port>\\d{1,5}))?/(?<prefix>[\\w.:-]{1,200})");

  @Override
  public String prefix() {
    return "redis:";
  }

  @Override
  public String example() {
    return "redis://host:port/PREFIX";
  }

  @Override
  public List<String> mistakes(String url) {
    StoreUrl parsed = StoreUrl.parse(url);
    Map<String, String> given = parsed.parameters();
    if (!PLACE.matcher(parsed.place()).matches()) {
      return List.of("takes redis://host:port/PREFIX, with any password as ?password=${env:NAME}");
    } else if (given.containsKey("password") && !Secrets.isOnlyReferenced(given.get("password"))) {
      return List.of(
          "would store a password with the job's options; write password=${env:NAME} or"
              + " password=${file:PATH}");
    } else if (!given.getOrDefault("database", "0").matches("\\d{1,5}")
        || !given.getOrDefault("tls", "true").matches("true|false")) {
      return List.of("takes a number as in database=2, and tls=true or tls=false");
    } else if (given.containsKey("user") && !given.containsKey("password")) {
      return List.of("needs password=${env:NAME} beside a user");
    }
    return parsed.mistakes("user", "password", "database", "tls");
  }

  @Override
  public WriteRows write(Endpoint destination, Shape shape) {
    return new WriteToRedis(StoreUrl.parse(destination.url()), shape);
  }
}
