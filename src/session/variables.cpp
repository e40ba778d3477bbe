#include "session/variables.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "session/byte_size.h"
#include "session/local_time.h"
#include "session/version.h"

namespace tarn {
namespace {

using Warning = Variable::Warning;
using Words = std::initializer_list<std::string_view>;

constexpr std::string_view kCharacterSet = "utf8mb4";
constexpr uint64_t kLongestTimeoutSeconds = uint64_t{365} * 24 * 60 * 60;
constexpr uint64_t kMostTasks = 4096;

template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> reason, Args&&... arguments) {
  throwUser(ErrorCode::WrongValueForVariable, reason, std::forward<Args>(arguments)...);
}

// Reading the value on the right of SET. Any type will do if its text does.

bool toBoolean(const Value& value) {
  const std::string text = toLowerAscii(value.toString());
  if (std::ranges::contains(Words{"1", "true", "on"}, text)) {
    return true;
  }
  if (!std::ranges::contains(Words{"0", "false", "off"}, text)) {
    reject("it takes true or false");
  }
  return false;
}

auto toNumber(uint64_t least, uint64_t most) {
  return [=](const Value& value) {
    const std::string text = value.toString();
    uint64_t number = 0;
    const auto [rest, error] = std::from_chars(text.c_str(), text.c_str() + text.size(), number);
    if (error != std::errc() || *rest != '\0' || number < least || number > most) {
      reject("it takes a whole number from {} to {}", least, most);
    }
    return number;
  };
}

uint64_t toByteSize(const Value& value) {
  const std::optional<uint64_t> bytes = parseByteSize(value.toString());
  if (!bytes || *bytes > INT64_MAX) {
    reject("it takes a size such as 2147483648 or '2GB'");
  }
  return *bytes;
}

/// MySQL's own way to say "no limit" is the greatest unsigned number.
uint64_t toSelectLimit(const Value& value) {
  return std::min(toNumber(0, UINT64_MAX)(value), Variables::kNoSelectLimit);
}

std::string toTimeZone(const Value& value) {
  std::string zone = value.toString();
  if (!isTimeZone(zone)) {
    throwUser(ErrorCode::UnknownTimeZone, "it takes a name such as 'Asia/Shanghai', or '+08:00'");
  }
  return zone;
}

std::string toIsolation(const Value& value) {
  std::string level = toUpperAscii(value.toString());
  if (level != "READ-COMMITTED" && level != "READ-UNCOMMITTED") {
    reject("each statement reads the newest data, which is READ-COMMITTED");
  }
  return level;
}

std::string toJoinDistribution(const Value& value) {
  std::string choice = toLowerAscii(value.toString());
  if (!std::ranges::contains(Words{"auto", "broadcast", "shuffle"}, choice)) {
    reject("it takes auto, broadcast or shuffle");
  }
  return choice;
}

std::string toSqlMode(const Value& value) {
  // SqlMode has the first two. Each of the others always holds, or concerns writes to tables.
  const Words known = {
      "ANSI_QUOTES",        "PIPES_AS_CONCAT", "NO_AUTO_CREATE_USER", "NO_ENGINE_SUBSTITUTION",
      "NO_ZERO_DATE",       "NO_ZERO_IN_DATE", "ONLY_FULL_GROUP_BY",  "STRICT_ALL_TABLES",
      "STRICT_TRANS_TABLES"};
  const std::string text = toUpperAscii(value.toString());
  std::vector<std::string_view> modes;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view mode(part);
    if (mode.empty() || std::ranges::contains(modes, mode)) {
      continue;
    }
    if (!std::ranges::contains(known, mode)) {
      reject("Tarn has no mode {}; it takes {}", mode, fmt::join(known, ", "));
    }
    modes.push_back(mode);
  }
  return fmt::to_string(fmt::join(modes, ","));
}

// The kinds of variable.

Value boxed(bool truth) {
  return Value::boolean(truth);
}

Value boxed(uint64_t number) {
  return Value::bigInt(static_cast<int64_t>(number));
}

Value boxed(const std::string& text) {
  return Value::string(text);
}

template <typename Owner, typename T>
auto& member(auto& variables, T Owner::* field) {
  if constexpr (std::same_as<Owner, Settings>) {
    return variables.settings.*field;
  } else if constexpr (std::same_as<Owner, FragmentSettings>) {
    return variables.fragments.*field;
  } else {
    return variables.*field;
  }
}

/// A member of Variables, or of one of its two sets of settings.
template <typename Owner, typename T>
Variable stored(T Owner::* field, std::type_identity_t<std::function<T(const Value&)>> convert) {
  return {.get = [=](const Variables& variables) { return boxed(member(variables, field)); },
          .set = [=](Variables& variables, const Value& value) -> Warning {
            member(variables, field) = convert(value);
            return std::nullopt;
          }};
}

Variable readOnly(Value value) {
  return {.get = [value = std::move(value)](const Variables& /*variables*/) { return value; }};
}

Variable readOnly(std::string_view text) {
  return readOnly(Value::string(std::string(text)));
}

/// Text is UTF-8 throughout. For results, NULL and binary ask that it not be converted.
Variable characterSet(Words alsoAccepted = {}) {
  std::vector<std::string_view> accepted = {"utf8mb4", "utf8mb3", "utf8"};
  accepted.append_range(alsoAccepted);
  Variable variable = readOnly(kCharacterSet);
  variable.set = [accepted](Variables& /*variables*/, const Value& value) -> Warning {
    if (!std::ranges::contains(accepted, toLowerAscii(value.toString()))) {
      reject("Tarn's only character set is {}", kCharacterSet);
    }
    return std::nullopt;
  };
  return variable;
}

/// Drivers name their favourite collation as they log in, and give up if that fails.
Variable connectionCollation() {
  Variable variable = readOnly(kCollation);
  variable.set = [](Variables& /*variables*/, const Value& value) -> Warning {
    const std::string name = toLowerAscii(value.toString());
    if (!name.starts_with("utf8")) {
      reject("Tarn's only collation is {}", kCollation);
    }
    if (name.ends_with("_bin")) {
      return std::nullopt;
    }
    return fmt::format("The collation stays {}: strings compare as bytes", kCollation);
  };
  return variable;
}

/// One of MySQL's switches, which drivers set to the position in which Tarn always is.
Variable fixedSwitch(bool position) {
  Variable variable = readOnly(Value::boolean(position));
  variable.set = [position](Variables& /*variables*/, const Value& value) -> Warning {
    if (toBoolean(value) != position) {
      reject("in Tarn it is always {}", position);
    }
    return std::nullopt;
  };
  return variable;
}

/// Scripts for Doris turn it on, and Tarn need not be asked. `warning` is for who turns it off.
Variable alwaysOn(const char* warning) {
  Variable variable = readOnly(Value::boolean(true));
  variable.set = [warning](Variables& /*variables*/, const Value& value) -> Warning {
    return toBoolean(value) ? Warning() : warning;
  };
  return variable;
}

VariableTable engineSettings() {
  static_assert(__builtin_structured_binding_size(Settings) == 29,
                "Give each member of Settings its variable here, and a line in docs/cli.md");
  return {
      {"time_zone", stored(&Settings::timeZone, toTimeZone)},
      {"batch_size", stored(&Settings::batchSize, toNumber(1, kMaxBatchRows))},
      {"parallel_pipeline_task_num",
       stored(&Settings::parallelPipelineTaskNum, toNumber(0, kMostTasks))},
      {"exec_mem_limit", stored(&Settings::execMemLimit, toByteSize)},
      {"cte_max_recursion_depth", stored(&Settings::cteMaxRecursionDepth, toNumber(1, INT32_MAX))},
      {"query_timeout", stored(&Settings::queryTimeout, toNumber(1, kLongestTimeoutSeconds))},
      {"enable_force_spill", stored(&Settings::enableForceSpill, toBoolean)},
      {"merge_io_read_slice_size_bytes", stored(&Settings::mergeIoReadSliceSizeBytes, toByteSize)},
      {"merge_io_max_gap_bytes", stored(&Settings::mergeIoMaxGapBytes, toByteSize)},
      {"enable_file_cache", stored(&Settings::enableFileCache, toBoolean)},
      {"enable_constant_folding", stored(&Settings::enableConstantFolding, toBoolean)},
      {"enable_predicate_pushdown", stored(&Settings::enablePredicatePushdown, toBoolean)},
      {"enable_join_reorder", stored(&Settings::enableJoinReorder, toBoolean)},
      {"enable_aggregate_pushdown", stored(&Settings::enableAggregatePushdown, toBoolean)},
      {"enable_shared_subplans", stored(&Settings::enableSharedSubplans, toBoolean)},
      {"enable_topn", stored(&Settings::enableTopn, toBoolean)},
      {"enable_runtime_filter", stored(&Settings::enableRuntimeFilter, toBoolean)},
      {"enable_statistics_pruning", stored(&Settings::enableStatisticsPruning, toBoolean)},
      {"enable_late_materialization", stored(&Settings::enableLateMaterialization, toBoolean)},
      {"enable_dictionary_execution", stored(&Settings::enableDictionaryExecution, toBoolean)},
      {"enable_dense_keys", stored(&Settings::enableDenseKeys, toBoolean)},
      {"enable_page_cache", stored(&Settings::enablePageCache, toBoolean)},
      {"enable_topn_filter", stored(&Settings::enableTopnFilter, toBoolean)},
      {"enable_metadata_aggregates", stored(&Settings::enableMetadataAggregates, toBoolean)},
      {"enable_adaptive_aggregation", stored(&Settings::enableAdaptiveAggregation, toBoolean)},
      {"enable_prune_nested_column", stored(&Settings::enablePruneNestedColumn, toBoolean)},
      {"enable_partition_cache", stored(&Settings::enablePartitionCache, toBoolean)},
      {"enable_stats", stored(&Settings::enableStats, toBoolean)},
      {"enable_materialized_view_rewrite",
       stored(&Settings::enableMaterializedViewRewrite, toBoolean)},
  };
}

VariableTable fragmentSettings() {
  using Fragments = FragmentSettings;
  static_assert(__builtin_structured_binding_size(Fragments) == 5,
                "Give each member its variable here, and a line in docs/cluster.md");
  return {
      {"join_distribution", stored(&Fragments::joinDistribution, toJoinDistribution)},
      {"disable_colocate_plan", stored(&Fragments::disableColocatePlan, toBoolean)},
      {"enable_bucket_shuffle_join", stored(&Fragments::enableBucketShuffleJoin, toBoolean)},
      {"small_query_bytes", stored(&Fragments::smallQueryBytes, toByteSize)},
      {"enable_force_exchange", stored(&Fragments::enableForceExchange, toBoolean)},
  };
}

VariableTable clientVariables() {
  const auto toSeconds = toNumber(1, kLongestTimeoutSeconds);
  return {
      {"enable_sql_cache", stored(&Variables::enableSqlCache, toBoolean)},
      {"enable_auto_analyze", stored(&Variables::enableAutoAnalyze, toBoolean)},
      {"auto_analyze_delay",
       stored(&Variables::autoAnalyzeDelay, toNumber(0, kLongestTimeoutSeconds))},
      {"autocommit", stored(&Variables::autocommit, toBoolean)},
      {"transaction_isolation", stored(&Variables::transactionIsolation, toIsolation)},
      {"tx_isolation", stored(&Variables::transactionIsolation, toIsolation)},
      {"transaction_read_only", stored(&Variables::transactionReadOnly, toBoolean)},
      {"tx_read_only", stored(&Variables::transactionReadOnly, toBoolean)},
      {"sql_mode", stored(&Variables::sqlMode, toSqlMode)},
      {"sql_select_limit", stored(&Variables::sqlSelectLimit, toSelectLimit)},
      {"wait_timeout", stored(&Variables::waitTimeout, toSeconds)},
      {"interactive_timeout", stored(&Variables::waitTimeout, toSeconds)},
      {"net_write_timeout", stored(&Variables::netWriteTimeout, toSeconds)},
      {"character_set_client", characterSet()},
      {"character_set_connection", characterSet()},
      {"character_set_results", characterSet({"null", "binary"})},
      {"collation_connection", connectionCollation()},
      {"enable_parallel_outfile",
       alwaysOn("Exports stay parallel: set parallel_pipeline_task_num = 1 instead")},
      {"enable_profile", alwaysOn("Queries keep their profiles, which Tarn always gathers")},
      {"sql_auto_is_null", fixedSwitch(false)},
      {"sql_quote_show_create", fixedSwitch(true)},
      {"sql_safe_updates", fixedSwitch(false)},

      {"auto_increment_increment", readOnly(Value::bigInt(1))},
      {"character_set_database", readOnly(kCharacterSet)},
      {"character_set_server", readOnly(kCharacterSet)},
      {"character_set_system", readOnly(kCharacterSet)},
      {"collation_database", readOnly(kCollation)},
      {"collation_server", readOnly(kCollation)},
      {"default_storage_engine", readOnly("OLAP")},
      {"init_connect", readOnly("")},
      {"license", readOnly("Apache License, Version 2.0")},
      {"lower_case_table_names", readOnly(Value::bigInt(0))},
      {"max_allowed_packet", readOnly(boxed(kMaxAllowedPacket))},
      {"performance_schema", readOnly(Value::boolean(false))},
      {"query_cache_size", readOnly(Value::bigInt(0))},
      {"query_cache_type", readOnly("OFF")},
      {"system_time_zone",
       {.get = [](const Variables& variables) { return boxed(variables.systemTimeZone); }}},
      {"version", readOnly(kMysqlVersion)},
      {"version_comment", readOnly(releaseName())},
  };
}

}  // namespace

const VariableTable& allVariables() {
  static const VariableTable table = [] {
    VariableTable all = engineSettings();
    all.merge(fragmentSettings());
    all.merge(clientVariables());
    return all;
  }();
  return table;
}

const Variable& findVariable(std::string_view name) {
  const auto found = allVariables().find(name);
  if (found == allVariables().end()) {
    throwUser(ErrorCode::UnknownVariable, "Unknown system variable '{}'{}", name,
              didYouMean(name, std::ranges::to<std::vector>(std::views::keys(allVariables()))));
  }
  return found->second;
}

Variable::Warning assignVariable(Variables& variables, std::string_view name, const Value& value) {
  const Variable& variable = findVariable(name);
  if (!variable.set) {
    throwUser(ErrorCode::ReadOnlyVariable, "Variable '{}' is read-only", name);
  }
  try {
    return variable.set(variables, value);
  } catch (const Error& error) {
    throw error.within(fmt::format("Variable '{}' cannot be set to '{}'", name, value.toString()));
  }
}

}  // namespace tarn
