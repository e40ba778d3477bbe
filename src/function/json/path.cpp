#include "function/json/path.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "function/json/text.h"

namespace tarn::json {
namespace {

using Step = Path::Step;
using Kind = Step::Kind;

class PathReader {
 public:
  explicit PathReader(std::string_view text) : text_(text), rest_(text) {}

  std::vector<Step> steps() {
    require(accept("$"));
    std::vector<Step> steps;
    while (!rest_.empty()) {
      if (accept("**")) {
        // Another would only multiply the work, and the results.
        require(!rest_.empty() && !std::ranges::contains(steps, Kind::AnyDepth, &Step::kind));
        steps.push_back({.kind = Kind::AnyDepth});
      } else if (accept("[") || accept(".[")) {
        steps.push_back(element());
        require(accept("]"));
      } else {
        require(accept("."));
        steps.push_back(member());
      }
    }
    return steps;
  }

 private:
  Step element() {
    if (accept("*")) {
      return {.kind = Kind::AnyElement};
    }
    if (accept("last")) {
      return {.kind = Kind::Element, .index = -1 - (accept("-") ? number() : 0)};
    }
    return {.kind = Kind::Element, .index = accept("-") ? -number() : number()};
  }

  Step member() {
    if (accept("*")) {
      return {.kind = Kind::AnyMember};
    }
    Step step;
    size_t end = std::min(rest_.find_first_of(".[*"), rest_.size());
    if (rest_.starts_with('"')) {
      for (end = 1; end < rest_.size() && rest_[end] != '"';) {
        end += rest_[end] == '\\' ? 2 : 1;
      }
      Parser parser;
      require(end < rest_.size() && parser.normalize(rest_.substr(0, ++end), step.key));
      step.name = parser.unquote(step.key).value_or("");
    } else {
      require(end > 0);
      step.name = rest_.substr(0, end);
      appendQuoted(step.name, step.key);
    }
    rest_.remove_prefix(end);
    return step;
  }

  int64_t number() {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    require(error == std::errc());
    rest_ = {end, rest_.end()};
    return value;
  }

  bool accept(std::string_view token) {
    skipSpaces();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    skipSpaces();
    return found;
  }

  void skipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  void require(bool holds) const {
    if (!holds) {
      throwUser(ErrorCode::WrongArguments, "Invalid JSON path '{}', at character {}", text_,
                text_.size() - rest_.size() + 1);
    }
  }

  std::string_view text_;
  std::string_view rest_;
};

bool isWildcard(const Step& step) {
  return step.kind >= Kind::AnyMember;
}

std::optional<std::string_view> child(std::string_view value, const Step& step) {
  if (step.kind == Kind::Element && !isArray(value)) {
    return step.index == 0 || step.index == -1 ? std::optional(value) : std::nullopt;
  }
  int64_t skipped = step.index + (step.index < 0 ? static_cast<int64_t>(countChildren(value)) : 0);
  for (Children children(value); children.next();) {
    if (step.kind == Kind::Member ? children.key() == step.key : skipped-- == 0) {
      return children.value();
    }
  }
  return std::nullopt;
}

void selectFrom(std::string_view value, std::span<const Step> steps,
                std::vector<std::string_view>& found) {
  const auto wildcard = std::ranges::find_if(steps, isWildcard);
  const std::optional<std::string_view> reached = follow(value, {steps.begin(), wildcard});
  if (!reached) {
    return;
  }
  if (wildcard == steps.end()) {
    found.push_back(*reached);
    return;
  }
  const std::span rest(wildcard + 1, steps.end());
  if (wildcard->kind == Kind::AnyDepth) {
    selectFrom(*reached, rest, found);
  } else if (isObject(*reached) != (wildcard->kind == Kind::AnyMember)) {
    return;
  }
  for (Children children(*reached); children.next();) {
    selectFrom(children.value(),
               wildcard->kind == Kind::AnyDepth ? std::span(wildcard, steps.end()) : rest, found);
  }
}

}  // namespace

Path& Path::assign(std::string_view text) {
  if (text_ != text) {
    steps_ = PathReader(text).steps();
    text_ = text;
  }
  return *this;
}

bool Path::selectsMany() const {
  return std::ranges::any_of(steps_, isWildcard);
}

void Path::select(std::string_view document, std::vector<std::string_view>& found) const {
  selectFrom(document, steps_, found);
}

std::optional<std::string_view> follow(std::string_view value, std::span<const Step> steps) {
  std::optional<std::string_view> reached = value;
  for (size_t i = 0; reached && i < steps.size(); ++i) {
    reached = child(*reached, steps[i]);
  }
  return reached;
}

}  // namespace tarn::json
