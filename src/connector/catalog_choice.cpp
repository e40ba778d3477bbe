#include "connector/catalog_choice.h"

#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "connector/property_reader.h"

namespace tarn {
namespace {

class CatalogChoice final : public Connector {
 public:
  CatalogChoice(std::string key, std::string usual,
                std::map<std::string, std::shared_ptr<const Connector>> kinds)
      : key_(std::move(key)), usual_(std::move(usual)), kinds_(std::move(kinds)) {}

  Properties validate(const Properties& properties) const override {
    Properties rest = properties;
    const std::string kind = takeKind(rest);
    Properties stored = kinds_.at(kind)->validate(rest);
    if (rest.size() < properties.size()) {
      stored[key_] = kind;
    }
    return stored;
  }

  std::shared_ptr<const Catalog> open(const std::string& name,
                                      const Properties& properties) const override {
    Properties rest = properties;
    const std::string kind = takeKind(rest);
    return kinds_.at(kind)->open(name, rest);
  }

 private:
  std::string takeKind(Properties& properties) const {
    const PropertyReader own = takeProperties(properties, "this catalog", {key_});
    std::string kind = toLowerAscii(own.text(key_).value_or(usual_));
    if (kind.empty()) {
      throwUser(ErrorCode::WrongArguments,
                "Property '{}' is required for this catalog. Tarn has {}", key_,
                fmt::join(std::views::keys(kinds_), ", "));
    }
    if (!kinds_.contains(kind)) {
      throwUser(ErrorCode::NotSupported, "'{}' = '{}' is not supported. Tarn has {}", key_, kind,
                fmt::join(std::views::keys(kinds_), ", "));
    }
    return kind;
  }

  std::string key_;
  std::string usual_;
  std::map<std::string, std::shared_ptr<const Connector>> kinds_;
};

}  // namespace

std::shared_ptr<const Connector> makeCatalogChoice(
    std::string key, std::string usual,
    std::map<std::string, std::shared_ptr<const Connector>> kinds) {
  return std::make_shared<CatalogChoice>(std::move(key), std::move(usual), std::move(kinds));
}

}  // namespace tarn
