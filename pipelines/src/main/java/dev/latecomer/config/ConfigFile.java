package dev.latecomer.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Reads a YAML file of options. Values stay the text that was typed, so 010 and NO are not changed.
 */
final class ConfigFile {
  private final Path path;
  private final JsonParser yaml;
  private final Map<String, Map<String, String>> sources = new LinkedHashMap<>();

  private ConfigFile(Path path, JsonParser yaml) {
    this.path = path;
    this.yaml = yaml;
  }

  static Settings read(Path path) {
    try (InputStream in = Files.newInputStream(path);
        JsonParser yaml =
            new YAMLFactory()
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .createParser(in)) {
      ConfigFile file = new ConfigFile(path, yaml);
      Map<String, String> values = new LinkedHashMap<>();
      if (yaml.nextToken() != null) {
        file.readMapping("", values);
      }
      return new Settings(values, file.sources);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a secret.
      String cause =
          e.getOriginalMessage()
              .lines()
              .filter(line -> !line.startsWith(" ") && !line.isBlank())
              .collect(Collectors.joining(", "));
      throw new UserError(
          path
              + ":"
              + (e.getLocation() == null ? 1 : e.getLocation().getLineNr())
              + ": not valid YAML: "
              + cause,
          e);
    } catch (IOException e) {
      throw new UserError("--config=" + path + " cannot be read: " + Words.cause(e), e);
    }
  }

  /** A nested mapping's names are joined with dots, and a list's items with commas. */
  private void readMapping(String prefix, Map<String, String> into) throws IOException {
    if (yaml.currentToken() != JsonToken.START_OBJECT) {
      throw mistake("expected lines such as \"window: 10m\"");
    }
    while (yaml.nextToken() == JsonToken.FIELD_NAME) {
      String name = prefix + yaml.currentName();
      JsonToken value = yaml.nextToken();
      if (name.equals("sources")) {
        readSources();
      } else if (value == JsonToken.START_OBJECT) {
        readMapping(name + ".", into);
      } else if (value == JsonToken.START_ARRAY) {
        List<String> items = new ArrayList<>();
        while (yaml.nextToken() != JsonToken.END_ARRAY) {
          items.add(scalar(name));
        }
        into.put(name, String.join(",", items));
      } else {
        into.put(name, scalar(name));
      }
    }
  }

  private String scalar(String name) throws IOException {
    if (!yaml.currentToken().isScalarValue()) {
      throw mistake(name + " takes plain values; write sum:amount with no space after the colon");
    }
    if (((YAMLParser) yaml).isCurrentAlias()) {
      throw mistake(
          name
              + " is a YAML alias, which is not supported; write the value out, in quotes if it"
              + " starts with *");
    }
    return yaml.currentToken() == JsonToken.VALUE_NULL ? "" : yaml.getText();
  }

  private void readSources() throws IOException {
    if (yaml.currentToken() != JsonToken.START_ARRAY) {
      throw mistake("sources is a list; start each with \"- name: ...\"");
    }
    while (yaml.nextToken() != JsonToken.END_ARRAY) {
      Map<String, String> own = new LinkedHashMap<>();
      readMapping("", own);
      String name = own.remove("name");
      if (name == null || !name.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,63}")) {
        throw mistake("each source needs a name made of letters, digits, - and _");
      }
      if (sources.put(name, own) != null) {
        throw mistake("two sources are named " + name + "; rename one");
      }
    }
  }

  private UserError mistake(String cause) {
    return new UserError(path + ":" + yaml.currentTokenLocation().getLineNr() + ": " + cause);
  }
}
