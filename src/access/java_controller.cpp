#include "access/java_controller.h"

#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "bridge/java_bridge.h"

namespace tarn {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kHost = "tarn.access.ControllerHost";
constexpr std::string_view kClass = "access_controller.class";
constexpr std::string_view kJar = "access_controller.jar";
constexpr std::string_view kChecksum = "access_controller.checksum";
constexpr std::string_view kOwnPrefix = "access_controller.properties.";

Words wordsOf(const ControllerSubject& subject) {
  Words words = {subject.user, subject.host};
  words.append_range(subject.roles);
  return words;
}

Words pathOf(const Securable& object) {
  Words path = {object.catalog, object.database, object.table};
  std::erase(path, "");
  return path;
}

class JavaController final : public AccessController {
 public:
  explicit JavaController(JavaObject host) : host_(std::move(host)) {}

  bool allows(const ControllerSubject& subject, Privilege privilege,
              const Securable& object) const override {
    const std::string word = toUpperAscii(infoOf(privilege).word);
    return host_.call("allows", {wordsOf(subject), word, pathOf(object)}).toBool();
  }

  bool shows(const ControllerSubject& subject, const Securable& object) const override {
    return host_.call("shows", {wordsOf(subject), pathOf(object)}).toBool();
  }

  TableVerdict judge(const ControllerSubject& subject, const Securable& table,
                     std::span<const std::string> columns) const override {
    const Words user = wordsOf(subject);
    const Words path = pathOf(table);
    TableVerdict verdict;
    if (std::string filter = host_.call("rowFilter", {user, path}).toString(); !filter.empty()) {
      verdict.rowFilters.push_back(std::move(filter));
    }
    for (const JavaObject& mask :
         host_.call("judge", {user, path, Words(std::from_range, columns)}).toList()) {
      verdict.columns.push_back(mask ? ColumnVerdict{true, mask.toString()} : ColumnVerdict());
    }
    return verdict;
  }

 private:
  ClosingJavaObject host_;
};

/// Doris has had each in several packages, and has a short name for it.
bool namesRanger(std::string_view name, std::string_view service) {
  return equalsIgnoreCase(name, fmt::format("ranger-{}", service)) ||
         (name.starts_with("org.apache.doris.") &&
          name.ends_with(fmt::format(".Ranger{}AccessControllerFactory", service)));
}

Properties ownPropertiesOf(const Properties& properties) {
  Properties own;
  for (const auto& [name, value] : properties) {
    if (name.starts_with(kOwnPrefix)) {
      own.emplace(name.substr(kOwnPrefix.size()), value);
    } else if (name != kClass && name != kJar && name != kChecksum) {
      throwUser(ErrorCode::WrongArguments, "Unknown property '{}'. There are {}, {}, {} and {}*",
                name, kClass, kJar, kChecksum, kOwnPrefix);
    }
  }
  return own;
}

JavaObject createHost(const JavaOptions& options, const Properties& properties) {
  const auto valueOf = [&](std::string_view name) {
    const auto found = properties.find(name);
    return found == properties.end() ? std::string_view() : found->second;
  };
  const JavaBridge java(options);
  const Properties own = ownPropertiesOf(properties);
  const std::string_view name = valueOf(kClass);
  if (const bool isHive = namesRanger(name, "Hive"); isHive || namesRanger(name, "Doris")) {
    return java.create(kHost, {isHive, options.driversFolder.value_or("").native(), own});
  }
  if (name.empty() || valueOf(kJar).empty()) {
    throwUser(ErrorCode::WrongArguments,
              "'{}' names Doris's RangerHiveAccessControllerFactory or "
              "RangerDorisAccessControllerFactory, or a class of the jar that '{}' names",
              kClass, kJar);
  }
  return java.create(kHost, {java.findJar(valueOf(kJar), kJar), valueOf(kChecksum), name, own});
}

}  // namespace

std::shared_ptr<const AccessController> openJavaController(const JavaOptions& java,
                                                           const std::string& catalog,
                                                           const Properties& properties) {
  try {
    return std::make_shared<JavaController>(createHost(java, properties));
  } catch (const Error& error) {
    throw error.within(fmt::format("The access controller of catalog '{}'", catalog));
  }
}

}  // namespace tarn
