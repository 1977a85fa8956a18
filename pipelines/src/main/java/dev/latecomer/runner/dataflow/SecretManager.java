package dev.latecomer.runner.dataflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.util.ExponentialBackOff;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auto.service.AutoService;
import dev.latecomer.config.SecretStore;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Google's Secret Manager, which Dataflow's workers can reach with their own credentials. */
@AutoService(Plugin.class)
public final class SecretManager implements SecretStore {
  /** A server to use in its place, which is sent no credentials. */
  private static final String ENDPOINT_PROPERTY = "latecomer.secretManager";

  private static final Pattern NAME =
      Pattern.compile("projects/[\\w.:-]+/secrets/[\\w-]+(/versions/[\\w-]+)?");

  /** A job makes clients all the time, and each access is charged for. */
  private static final Map<String, String> KNOWN = new ConcurrentHashMap<>();

  @Override
  public String kind() {
    return "gcp";
  }

  @Override
  public String lookUp(String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      throw new UserError(
          "a secret in Secret Manager is written ${gcp:projects/PROJECT/secrets/NAME}, with"
              + " /versions/N after it for any but the latest");
    }
    return KNOWN.computeIfAbsent(
        parts.group(1) == null ? name + "/versions/latest" : name, Client::access);
  }

  /** It is apart so that Google's classes load only when a secret is asked for. */
  private static final class Client {
    static String access(String version) {
      String endpoint = System.getProperty(ENDPOINT_PROPERTY);
      try {
        HttpRequest request =
            new NetHttpTransport()
                .createRequestFactory()
                .buildGetRequest(
                    new GenericUrl(
                        Objects.requireNonNullElse(endpoint, "https://secretmanager.googleapis.com")
                            + "/v1/"
                            + version
                            + ":access"));
        request
            .setLoggingEnabled(false)
            .setUnsuccessfulResponseHandler(
                new HttpBackOffUnsuccessfulResponseHandler(new ExponentialBackOff()));
        if (endpoint == null) {
          GoogleCredentials.getApplicationDefault()
              .createScoped("https://www.googleapis.com/auth/cloud-platform")
              .getRequestMetadata()
              .forEach(request.getHeaders()::set);
        }
        JsonNode data = Json.MAPPER.readTree(request.execute().parseAsString()).at("/payload/data");
        return new String(Base64.getDecoder().decode(data.asText()), UTF_8).strip();
      } catch (HttpResponseException e) {
        throw new UserError(
            "Secret Manager answered "
                + e.getStatusCode()
                + " for "
                + version
                + "; check its name, and that this account and the workers' have"
                + " roles/secretmanager.secretAccessor",
            e);
      } catch (JsonProcessingException mayQuoteTheSecret) {
        throw new UserError("Secret Manager's answer for " + version + " is not JSON");
      } catch (IOException e) {
        throw new UserError(version + " cannot be had from Secret Manager: " + Words.cause(e), e);
      }
    }
  }
}
