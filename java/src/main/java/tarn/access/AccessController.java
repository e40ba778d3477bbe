package tarn.access;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides who may do what in one catalog, for the property {@code access_controller.class}.
 *
 * <p>The class is public, and has a public constructor of no parameters. Each frontend makes one
 * object, which many threads call at once, and anew for every statement. An exception from any
 * method fails the statement.
 *
 * <p>A path is the name of the catalog, and then perhaps of a database, a table and a column.
 */
public interface AccessController {
  /**
   * Who is asking.
   *
   * @param host the client's address; empty for the definer of a view
   * @param roles those that it has in Tarn
   */
  record User(String name, String host, List<String> roles) {}

  /** Tarn's privileges on objects, without their _PRIV. */
  enum Privilege { GRANT, SELECT, LOAD, ALTER, CREATE, DROP, SHOW_VIEW }

  /** Comes first, with the catalog's {@code access_controller.properties.*}, less that start. */
  default void open(Map<String, String> properties) throws Exception {}

  /** A query asks for SELECT on each column of its tables. */
  boolean allows(User user, Privilege privilege, List<String> path) throws Exception;

  /** Whether the user has any privilege on the object or within it. If not, it is hidden. */
  boolean shows(User user, List<String> path) throws Exception;

  /** A SQL condition that the table's rows must meet. */
  default Optional<String> rowFilter(User user, List<String> table) throws Exception {
    return Optional.empty();
  }

  /** A SQL expression, over the table's columns, that the user reads in place of this one. */
  default Optional<String> mask(User user, List<String> column) throws Exception {
    return Optional.empty();
  }

  /** Comes last, when the catalog has been changed or dropped. */
  default void close() throws Exception {}
}
