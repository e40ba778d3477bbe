package tarn.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.access.AccessController.Privilege;
import tarn.access.AccessController.User;
import tarn.bridge.Jar;

/** Calls one {@link AccessController} for {@code src/access}. It is not for users. */
public final class ControllerHost {
  private final AccessController controller;
  /** Null for Ranger. */
  private Jar jar;

  /** For Ranger. */
  public ControllerHost(boolean isHive, String folder, Map<String, String> properties)
      throws Exception {
    controller = new RangerController(isHive ? RangerService.HIVE : RangerService.DORIS, folder);
    controller.open(properties);
  }

  public ControllerHost(String path, String checksum, String name, Map<String, String> properties)
      throws Exception {
    jar = Jar.open(path, checksum, AccessController.class.getClassLoader());
    try {
      controller = jar.create(name, AccessController.class);
      controller.open(properties);
    } catch (Exception | LinkageError failure) {
      jar.release();
      throw failure;
    }
  }

  public boolean allows(List<String> user, String privilege, List<String> path) throws Exception {
    return enter().allows(userOf(user), Privilege.valueOf(privilege), path);
  }

  public boolean shows(List<String> user, List<String> path) throws Exception {
    return enter().shows(userOf(user), path);
  }

  public String rowFilter(List<String> user, List<String> table) throws Exception {
    return enter().rowFilter(userOf(user), table).orElse("");
  }

  /** For each column its mask, which may be empty; or null if the user may not read it. */
  public List<String> judge(List<String> user, List<String> table, List<String> columns)
      throws Exception {
    List<String> verdicts = new ArrayList<>();
    for (String column : columns) {
      List<String> path = List.of(table.get(0), table.get(1), table.get(2), column);
      boolean isReadable = enter().allows(userOf(user), Privilege.SELECT, path);
      verdicts.add(isReadable ? controller.mask(userOf(user), path).orElse("") : null);
    }
    return verdicts;
  }

  public void close() throws Exception {
    try {
      enter().close();
    } finally {
      if (jar != null) {
        jar.release();
      }
    }
  }

  private AccessController enter() {
    Thread.currentThread().setContextClassLoader(controller.getClass().getClassLoader());
    return controller;
  }

  /** From the name, the host and the roles. */
  private static User userOf(List<String> words) {
    return new User(words.get(0), words.get(1), words.subList(2, words.size()));
  }
}
