// From one index's mapping to its fields.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "connector/es/layout.h"
#include "connector/es/options.h"

namespace tarn::es {

using Json = nlohmann::json;

/// Those that bear on reading.
struct IndexSettings {
  /// Tells it from an earlier index of its name.
  std::string uuid;
  uint64_t largestPage = 0;
  uint64_t mostTerms = 0;
  /// The defaults of `ignore_above` and `ignore_malformed`.
  uint64_t longestKeyword = UINT64_MAX;
  bool ignoresMalformed = false;

  bool operator==(const IndexSettings&) const = default;
};

struct IndexFields {
  /// The top level's, by the names of their columns.
  std::map<std::string, FieldMapping> fields;
  /// The columns that `_meta.doris.array_fields` lists.
  std::set<std::string> arrays;
  bool hasSource = true;
  uint64_t largestPage = 0;
  uint64_t mostTerms = 0;
};

/// `settings` has flat keys. These two throw nlohmann's exceptions for JSON of another shape.
IndexSettings readSettings(const Json& settings);
IndexFields readMapping(const Json& mapping, const IndexSettings& settings,
                        const Switches& switches);

}  // namespace tarn::es
