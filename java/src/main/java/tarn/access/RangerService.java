package tarn.access;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.access.AccessController.Privilege;

/** The words of the two kinds of Ranger service whose policies Doris follows. */
enum RangerService {
  /** It knows no catalog, and a policy on a database names all of its tables too. */
  HIVE("hive") {
    @Override
    Map<String, Object> resourceOf(List<String> path) {
      return levels(path, 1);
    }

    @Override
    List<Map<String, Object>> resourcesThatDecide(List<String> path) {
      return List.of(resourceOf(path));
    }

    @Override
    String accessTypeOf(Privilege privilege) {
      return switch (privilege) {
        case SELECT, SHOW_VIEW -> "select";
        case LOAD -> "update";
        case ALTER -> "alter";
        case CREATE -> "create";
        case DROP -> "drop";
        case GRANT -> "_admin";
      };
    }

    /** The service's own call functions that only Hive has. */
    @Override
    Optional<String> standardMask(String type) {
      return Optional.ofNullable(switch (type) {
        case "MASK_SHOW_FIRST_4" ->
            "concat(left({col}, 4), mask(substring({col}, 5), 'x', 'x', 'x'))";
        case "MASK_SHOW_LAST_4" ->
            "concat(mask(left({col}, greatest(char_length({col}) - 4, 0)), 'x', 'x', 'x'), "
                + "right({col}, 4))";
        case "MASK_HASH" -> "sha2({col}, 256)";
        case "MASK_DATE_SHOW_YEAR" -> "date_trunc({col}, 'year')";
        default -> null;
      });
    }
  },

  /** A policy names one level, and holds for all that lies below. */
  DORIS("doris") {
    @Override
    Map<String, Object> resourceOf(List<String> path) {
      return levels(path, 0);
    }

    @Override
    List<Map<String, Object>> resourcesThatDecide(List<String> path) {
      List<Map<String, Object>> resources = new ArrayList<>(List.of(Map.of("global", "*")));
      for (int length = 1; length <= path.size(); length++) {
        resources.add(resourceOf(path.subList(0, length)));
      }
      return resources;
    }

    @Override
    String accessTypeOf(Privilege privilege) {
      return privilege.name();
    }
  };

  private static final List<String> LEVELS = List.of("catalog", "database", "table", "column");

  /** As in the names of its settings. */
  final String type;

  RangerService(String type) {
    this.type = type;
  }

  abstract Map<String, Object> resourceOf(List<String> path);

  abstract List<Map<String, Object>> resourcesThatDecide(List<String> path);

  abstract String accessTypeOf(Privilege privilege);

  /** In place of the expression that the service gives for that type of mask. */
  Optional<String> standardMask(String type) {
    return Optional.empty();
  }

  private static Map<String, Object> levels(List<String> path, int first) {
    Map<String, Object> resource = new HashMap<>();
    for (int level = first; level < path.size(); level++) {
      resource.put(LEVELS.get(level), path.get(level));
    }
    return resource;
  }
}
