#include "session/statements/patterns.h"

#include "base/names.h"
#include "expr/constant_folding.h"

namespace tarn {

bool matches(std::string_view name, const std::optional<std::string>& pattern) {
  const auto text = [](std::string_view value) {
    return makeLiteral(Value::string(std::string(value)));
  };
  return !pattern ||
         evaluateConstant(makeCall(op::kLike, {text(name), text(*pattern)})).asInteger() != 0;
}

bool matchesIgnoringCase(std::string_view name, const std::optional<std::string>& pattern) {
  return matches(toLowerAscii(name), pattern.transform(toLowerAscii));
}

}  // namespace tarn
