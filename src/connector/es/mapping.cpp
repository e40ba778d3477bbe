#include "connector/es/mapping.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fnmatch.h>

#include "connector/es/date_format.h"
#include "connector/lake/json_tree.h"
#include "function/text_parsing.h"

namespace tarn::es {
namespace {

constexpr uint64_t kUsualResultWindow = 10'000;
constexpr uint64_t kUsualMostTerms = 65'536;
/// An index in the mode `logsdb` has this `ignore_above` without saying so.
constexpr uint64_t kLongestLogsKeyword = 8191;

struct ScalarType {
  std::string_view name;
  TypeKind kind;
  /// Its terms and doc values are the document's value: not rounded, analysed or respelt.
  bool isVerbatim = false;
};

constexpr auto kScalarTypes = std::to_array<ScalarType>({
    {"boolean", TypeKind::Boolean, true},
    {"byte", TypeKind::TinyInt, true},
    {"short", TypeKind::SmallInt, true},
    {"integer", TypeKind::Int, true},
    {"long", TypeKind::BigInt, true},
    {"unsigned_long", TypeKind::LargeInt},
    {"float", TypeKind::Float, true},
    {"half_float", TypeKind::Float},
    {"double", TypeKind::Double, true},
    {"scaled_float", TypeKind::Double},
    {"date", TypeKind::DateTime, true},
    {"date_nanos", TypeKind::DateTime, true},
    {"keyword", TypeKind::String, true},
    {"constant_keyword", TypeKind::String},
    {"wildcard", TypeKind::String},
    {"text", TypeKind::String},
    {"match_only_text", TypeKind::String},
    {"search_as_you_type", TypeKind::String},
    {"ip", TypeKind::String},
    {"version", TypeKind::String},
    {"binary", TypeKind::String},
});

ScalarType typeOf(const Json& field) {
  const auto found = std::ranges::find(kScalarTypes, field.value("type", ""), &ScalarType::name);
  return found == kScalarTypes.end() ? ScalarType{.kind = TypeKind::Json} : *found;
}

/// Null if there is none, and that has no members or elements.
const Json& memberOf(const Json& object, std::string_view key) {
  static const Json kAbsent;
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

/// The server gives settings as text, and may do so with a mapping's parameters.
std::string textOf(const Json& value) {
  return value.is_string() ? value.get<std::string>() : jsonText(value);
}

bool truthOf(const Json& object, std::string_view key, bool absent) {
  return parseBoolean(textOf(memberOf(object, key))).value_or(absent);
}

uint64_t countOf(const Json& object, std::string_view key, uint64_t absent) {
  return static_cast<uint64_t>(parseInteger(textOf(memberOf(object, key))).value_or(absent));
}

class MappingReader {
 public:
  MappingReader(const Json& mapping, const IndexSettings& settings, const Switches& switches)
      : mapping_(mapping), settings_(settings), switches_(switches) {
    findCopies(mapping);
    for (const std::string_view kind : {"runtime", "derived"}) {
      for (const auto& [name, field] : memberOf(mapping, kind).items()) {
        altered_.insert(name);
      }
    }
  }

  bool hasSource() const { return truthOf(memberOf(mapping_, "_source"), "enabled", true); }

  FieldMapping read(const std::string& name, const Json& field) const {
    if (field.value("type", "") == "alias") {
      return readAlias(name, field.at("path"));
    }
    const ScalarType type = typeOf(field);
    FieldMapping result{.name = name, .type = type.kind};
    if (type.name == "constant_keyword" && field.contains("value")) {
      result.origin = Origin::Constant;
      result.constant = textOf(field.at("value"));
      return result;
    }
    if (type.kind == TypeKind::DateTime) {
      const bool hasNanos = type.name == "date_nanos";
      const DateForm form = formOfDates(field.value("format", "date_optional_time"), hasNanos);
      result.type = form.type;
      result.date = {.isInstant = form.isInstant, .hasNanos = hasNanos};
    }
    result.terms = termsOf(name, field);
    if (!result.terms && switches_.sniffsKeywords) {
      result.terms = sniffedTermsOf(name, field);
    }
    chooseOrigin(field, result);
    return result;
  }

 private:
  void findCopies(const Json& field) {
    for (const Json& target : memberOf(field, "copy_to")) {
      altered_.insert(textOf(target));
    }
    for (const Json& child : memberOf(field, "properties")) {
      findCopies(child);
    }
  }

  FieldMapping readAlias(const std::string& name, const std::string& path) const {
    const Json& target = memberOf(mapping_.at("properties"), path);
    return target.is_null()
               ? FieldMapping{.name = name, .type = Type::unsupported("an alias of " + path)}
               : read(path, target);
  }

  /// It takes documents with fields that it does not map, which may have been mapped since.
  bool mayLag() const {
    return !truthOf(mapping_, "dynamic", true) || memberOf(mapping_, "dynamic") == "runtime";
  }

  bool hasStandIns(const std::string& name, const Json& field) const {
    return field.contains("null_value") || altered_.contains(name);
  }

  bool isVerbatim(const std::string& name, const Json& field) const {
    // In a request, the server takes a name with a star for a pattern.
    return typeOf(field).isVerbatim && !name.contains('*') && !field.contains("normalizer") &&
           !hasStandIns(name, field);
  }

  uint64_t longestOf(const Json& field) const {
    return typeOf(field).name == "keyword"
               ? countOf(field, "ignore_above", settings_.longestKeyword)
               : UINT64_MAX;
  }

  std::optional<Terms> termsOf(const std::string& name, const Json& field) const {
    if (!isVerbatim(name, field) || !truthOf(field, "index", true)) {
      return std::nullopt;
    }
    return Terms{.field = name,
                 .longest = mayLag() ? std::nullopt : std::optional(longestOf(field))};
  }

  /// A keyword that was added to a mapping later lacks the documents from before, so none is sure
  /// to hold any value.
  std::optional<Terms> sniffedTermsOf(const std::string& name, const Json& field) const {
    if (typeOf(field).kind != TypeKind::String || altered_.contains(name)) {
      return std::nullopt;
    }
    for (const auto& [suffix, part] : memberOf(field, "fields").items()) {
      const std::string path = fmt::format("{}.{}", name, suffix);
      if (typeOf(part).name == "keyword" && termsOf(path, part) && !part.contains("script")) {
        const bool isWitness = typeOf(field).name == "text" && truthOf(field, "index", true);
        return Terms{.field = path, .longest = std::nullopt, .witness = isWitness ? name : ""};
      }
    }
    return std::nullopt;
  }

  bool isInSource(const std::string& name, const Json& field) const {
    const Json& source = memberOf(mapping_, "_source");
    const auto covers = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
    };
    const auto touches = [&](const std::string& pattern) {
      return covers(pattern.substr(0, pattern.find('.')));
    };
    const Json& included = memberOf(source, "includes");
    const Json& excluded = memberOf(source, "excludes");
    // Under `subobjects: false` a name has dots, and a document may spell it in several ways.
    return hasSource() && !field.contains("script") && !name.contains('.') &&
           (included.empty() || std::any_of(included.begin(), included.end(), touches)) &&
           std::none_of(excluded.begin(), excluded.end(), covers);
  }

  void chooseOrigin(const Json& field, FieldMapping& result) const {
    const bool keepsDocValues = truthOf(field, "doc_values", true);
    const bool mayBeMalformed = (result.type.isNumeric() || result.type.is(TypeKind::Boolean)) &&
                                truthOf(field, "ignore_malformed", settings_.ignoresMalformed);
    result.hasDocValues =
        keepsDocValues && isVerbatim(result.name, field) && longestOf(field) == UINT64_MAX;
    if (!isInSource(result.name, field)) {
      result.origin = Origin::DocValues;
      if (!result.hasDocValues) {
        result = {.name = result.name, .type = Type::unsupported("a field that is not in _source")};
      }
    } else if (result.date || mayBeMalformed) {
      result.origin = Origin::Server;
      result.hasDocValues = keepsDocValues && !mayLag();
      result.hasStandIns = hasStandIns(result.name, field);
    } else if (mayLag()) {
      result.hasDocValues = false;
    }
  }

  const Json& mapping_;
  const IndexSettings& settings_;
  const Switches& switches_;
  /// Fields that others are copied to, or that a script stands in for.
  std::set<std::string> altered_;
};

}  // namespace

IndexSettings readSettings(const Json& settings) {
  const bool isLogs = settings.value("index.mode", "") == "logsdb";
  return {.uuid = settings.at("index.uuid"),
          .largestPage = countOf(settings, "index.max_result_window", kUsualResultWindow),
          .mostTerms = countOf(settings, "index.max_terms_count", kUsualMostTerms),
          .longestKeyword = countOf(settings, "index.mapping.ignore_above",
                                    isLogs ? kLongestLogsKeyword : UINT64_MAX),
          .ignoresMalformed = truthOf(settings, "index.mapping.ignore_malformed", isLogs)};
}

IndexFields readMapping(const Json& mapping, const IndexSettings& settings,
                        const Switches& switches) {
  const MappingReader reader(mapping, settings, switches);
  IndexFields index{.hasSource = reader.hasSource(),
                    .largestPage = settings.largestPage,
                    .mostTerms = settings.mostTerms};
  for (const auto& [name, field] : memberOf(mapping, "properties").items()) {
    index.fields.emplace(name, reader.read(name, field));
  }
  for (const Json& name : memberOf(memberOf(memberOf(mapping, "_meta"), "doris"), "array_fields")) {
    index.arrays.insert(textOf(name));
  }
  return index;
}

}  // namespace tarn::es
