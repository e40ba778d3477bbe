package controllers;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.access.AccessController;

/** Lets one role read one database, without the first item and with names in capitals. */
public class OneRole implements AccessController {
  private String role;

  @Override
  public void open(Map<String, String> properties) {
    role = properties.get("roleName");
  }

  @Override
  public boolean allows(User user, Privilege privilege, List<String> path) {
    return privilege == Privilege.SELECT && shows(user, path);
  }

  @Override
  public boolean shows(User user, List<String> path) {
    if (user.name().equals("unlucky")) {
      throw new IllegalStateException("no directory for " + user.host());
    }
    return user.roles().contains(role) && (path.size() == 1 || path.get(1).equals("shop"));
  }

  @Override
  public Optional<String> rowFilter(User user, List<String> table) {
    return table.get(2).equals("items") ? Optional.of("id > 1") : Optional.empty();
  }

  @Override
  public Optional<String> mask(User user, List<String> column) {
    return column.get(3).equals("name") ? Optional.of("upper(name)") : Optional.empty();
  }
}
