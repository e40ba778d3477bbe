package tarn.access;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.ranger.authorization.hadoop.config.RangerPluginConfig;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.model.RangerServiceDef.RangerDataMaskTypeDef;
import org.apache.ranger.plugin.policyengine.RangerAccessRequest.ResourceMatchingScope;
import org.apache.ranger.plugin.policyengine.RangerAccessRequestImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResourceImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResult;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.apache.ranger.plugin.service.RangerBasePlugin;
import tarn.bridge.Refusal;

/** Asks Apache Ranger's own plugin, which fetches the policies and keeps them fresh. */
final class RangerController implements AccessController {
  /** As in Doris, it names the settings and their file, and not the service. */
  private static final String TYPE_PROPERTY = "ranger.service.name";
  /** The settings that SQL may give. Others can name local files and classes. */
  private static final List<String> OPEN_SETTINGS = List.of("service.name", "policy.rest.url",
      "policy.rest.client.username", "policy.rest.client.password", "policy.pollIntervalMs");
  /** A statement waits for the first fetch, and a policy on a group must find its members. */
  private static final Map<String, String> DEFAULTS = Map.of(
      "policy.rest.client.connection.timeoutMs", "5000",
      "policy.rest.client.max.retry.attempts", "0",
      "use.rangerGroups", "true");

  private final RangerService service;
  private final String folder;
  private RangerBasePlugin plugin;

  /** {@code folder} may hold the file of settings, and may be empty. */
  RangerController(RangerService service, String folder) {
    this.service = service;
    this.folder = folder;
  }

  @Override
  public void open(Map<String, String> properties) throws IOException {
    Map<String, String> given = new HashMap<>(properties);
    String type = Optional.ofNullable(given.remove(TYPE_PROPERTY)).orElse(service.type);
    if (!type.matches("[\\w-]+")) {
      throw new Refusal("'%s' takes a word such as 'hive'".formatted(TYPE_PROPERTY));
    }
    Properties settings = settings(type, given);
    plugin = new RangerBasePlugin(new RangerPluginConfig(type, null, "tarn", settings));
    plugin.init();
  }

  private Properties settings(String type, Map<String, String> given) throws IOException {
    String prefix = "ranger.plugin.%s.".formatted(type);
    String fileName = "ranger-%s-security.xml".formatted(type);
    Properties settings = new Properties();
    DEFAULTS.forEach((name, value) -> settings.put(prefix + name, value));
    if (!folder.isEmpty() && Files.exists(Path.of(folder, fileName))) {
      Configuration file = new Configuration(false);
      file.addResource(Path.of(folder, fileName).toUri().toURL());
      file.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    }
    given.forEach((name, value) -> {
      if (OPEN_SETTINGS.stream().noneMatch(open -> name.equals(prefix + open))) {
        throw new Refusal(
            "A catalog may set only %s%s. Put '%s' in %s, in the folder of --jdbc-drivers-dir"
                .formatted(prefix, OPEN_SETTINGS, name, fileName));
      }
      settings.put(name, value);
    });
    boolean hasSource = settings.containsKey(prefix + "policy.rest.url")
        || settings.containsKey(prefix + "policy.source.impl");
    if (!hasSource || !settings.containsKey(prefix + "service.name")) {
      throw new Refusal(("Ranger needs %1$sservice.name and %1$spolicy.rest.url. Give them after "
          + "'access_controller.properties.', or in %2$s in the folder of --jdbc-drivers-dir")
          .formatted(prefix, fileName));
    }
    return settings;
  }

  /** One policy must allow it, and none deny it. */
  @Override
  public boolean allows(User user, Privilege privilege, List<String> path) {
    boolean isAllowed = false;
    for (Map<String, Object> resource : service.resourcesThatDecide(path)) {
      RangerAccessResult result =
          plugin.isAccessAllowed(request(user, service.accessTypeOf(privilege), resource));
      if (result == null || (!result.getIsAllowed() && result.getPolicyId() != -1)) {
        return false;
      }
      isAllowed |= result.getIsAllowed();
    }
    return isAllowed;
  }

  @Override
  public boolean shows(User user, List<String> path) {
    List<Map<String, Object>> resources = service.resourcesThatDecide(path);
    for (Map<String, Object> resource : resources) {
      RangerAccessRequestImpl request = request(user, RangerPolicyEngine.ANY_ACCESS, resource);
      if (resource == resources.get(resources.size() - 1)) {
        request.setResourceMatchingScope(ResourceMatchingScope.SELF_OR_DESCENDANTS);
      }
      RangerAccessResult result = plugin.isAccessAllowed(request);
      if (result != null && result.getIsAllowed()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Optional<String> rowFilter(User user, List<String> table) {
    RangerAccessResult result = plugin.evalRowFilterPolicies(reading(user, table), null);
    if (result == null) {
      return Optional.of("FALSE");
    }
    return result.isRowFilterEnabled() ? Optional.of(result.getFilterExpr()) : Optional.empty();
  }

  /** A mask that has no expression shows NULL. */
  @Override
  public Optional<String> mask(User user, List<String> column) {
    RangerAccessResult result = plugin.evalDataMaskPolicies(reading(user, column), null);
    if (result != null && !result.isMaskEnabled()) {
      return Optional.empty();
    }
    String quoted = '`' + column.get(column.size() - 1).replace("`", "``") + '`';
    return Optional.ofNullable(result)
        .flatMap(this::expressionOf)
        .filter(expression -> !expression.isBlank())
        .map(expression -> expression.replace("{col}", quoted))
        .or(() -> Optional.of("NULL"));
  }

  @Override
  public void close() {
    plugin.cleanup();
  }

  private Optional<String> expressionOf(RangerAccessResult mask) {
    if (RangerPolicy.MASK_TYPE_CUSTOM.equalsIgnoreCase(mask.getMaskType())) {
      return Optional.ofNullable(mask.getMaskedValue());
    }
    return service.standardMask(mask.getMaskType()).or(() ->
        Optional.ofNullable(mask.getMaskTypeDef()).map(RangerDataMaskTypeDef::getTransformer));
  }

  private RangerAccessRequestImpl reading(User user, List<String> path) {
    return request(user, service.accessTypeOf(Privilege.SELECT), service.resourceOf(path));
  }

  /** Ranger adds its own roles only to a request that has none, so both kinds are joined here. */
  private RangerAccessRequestImpl request(User user, String access, Map<String, Object> resource) {
    Set<String> groups = new HashSet<>();
    Set<String> roles = new HashSet<>(user.roles());
    Optional.ofNullable(plugin.getPluginContext().getAuthContext()).ifPresent(known -> {
      Optional.ofNullable(known.getUserStoreUtil().getUserGroups(user.name()))
          .ifPresent(groups::addAll);
      roles.addAll(known.getRolesForUserAndGroups(user.name(), groups));
    });
    RangerAccessRequestImpl request = new RangerAccessRequestImpl(
        new RangerAccessResourceImpl(new HashMap<>(resource)), access, user.name(), groups, roles);
    request.setClientIPAddress(user.host());
    request.setAccessTime(new Date());
    return request;
  }
}
