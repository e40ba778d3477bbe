// Regular expressions in RE2's syntax, which match in time linear in the text.
#include <memory>
#include <utility>

#include <re2/re2.h>
#include <simdutf.h>

#include "function/families.h"
#include "function/result_limits.h"
#include "function/utf8.h"

namespace tarn::functions {
namespace {

/// \0 to \9, which a replacement can name.
constexpr int kMostGroups = 10;

std::shared_ptr<const RE2> compilePattern(Text text) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  return std::make_shared<const RE2>(text, options);
}

/// What comes before a final `.*` or `.*$`, if that surely means "and all the rest". A flag, a
/// quotation, an alternative or half a character might make it mean something else, so those give
/// null.
std::shared_ptr<const RE2> compileBeforeOpenEnd(Text pattern) {
  static const RE2 kDoubtful(R"(\||\\[QC]|\(\?[^:P<])");
  pattern.remove_suffix(pattern.ends_with('$') ? 1 : 0);
  if (!pattern.ends_with(".*") || RE2::PartialMatch(pattern, kDoubtful)) {
    return nullptr;
  }
  pattern.remove_suffix(2);
  // If the dot was escaped, this ends in a backslash, which is invalid.
  const auto head = compilePattern(pattern);
  return head->ok() ? head : nullptr;
}

/// The pattern used last, compiled. Copies share it, so a literal is compiled once for all batches.
class Pattern {
 public:
  const RE2& assign(Text text) {
    if (compiled_ == nullptr || compiled_->pattern() != text) {
      compiled_ = compilePattern(text);
      if (!compiled_->ok()) {
        throwUser(ErrorCode::WrongArguments, "Invalid regular expression '{}': {}", text,
                  compiled_->error());
      }
      head_.reset();
      groups_.resize(std::max(compiled_->NumberOfCapturingGroups() + 1, kMostGroups));
    }
    return *compiled_;
  }

  /// Also compiles what forEachMatch() may need, so that the copies do not.
  void assignForMatches(Text text) {
    assign(text);
    head();
  }

  /// Calls `visit` with the first `count` groups of each match in turn, while it returns true.
  template <typename Visit>
  void forEachMatch(Text text, int count, Visit visit) {
    // Tracking groups is slow, and `.*` need not be run to know that it takes the rest. A dot stops
    // only at a byte that is not UTF-8.
    const bool isOpenEnded =
        count > 1 && head() != nullptr && simdutf::validate_utf8(text.data(), text.size());
    const RE2& expression = isOpenEnded ? *head() : *compiled_;
    const char* lastEnd = nullptr;
    for (size_t from = 0;
         from <= text.size() &&
         expression.Match(text, from, text.size(), RE2::UNANCHORED, groups_.data(), count);) {
      if (isOpenEnded) {
        groups_.front() = {groups_.front().data(), text.data() + text.size()};
      }
      const Text whole = groups_.front();
      // An empty match just after another match is none.
      if ((!whole.empty() || whole.data() != lastEnd) && !visit(std::span<const Text>(groups_))) {
        return;
      }
      lastEnd = whole.data() + whole.size();
      from = lastEnd - text.data();
      from = whole.empty() ? std::max(utf8::advance(text, from, 1), from + 1) : from;
    }
  }

 private:
  /// Null unless the pattern has an open end.
  const RE2* head() {
    if (!head_) {
      head_ = compileBeforeOpenEnd(compiled_->pattern());
    }
    return head_->get();
  }

  std::shared_ptr<const RE2> compiled_;
  std::optional<std::shared_ptr<const RE2>> head_;
  std::vector<Text> groups_;
};

/// `make` gets the pattern, compiled already if it is a literal, and gives the function.
template <typename Make>
Binder withPattern(Make make) {
  return [make](Call call) {
    Pattern pattern;
    if (const std::optional<std::string> text = literalText(call[1])) {
      pattern.assignForMatches(*text);
    }
    return make(pattern).with({.canFail = !call[1].constant}).bind(call.size());
  };
}

Overload matcher(Pattern pattern) {
  return rowwise([pattern](Text text, Text expression) mutable {
    return RE2::PartialMatch(text, pattern.assign(expression));
  });
}

std::optional<Text> extractGroup(Pattern& pattern, Text text, Text expression, int64_t group) {
  std::optional<Text> found;
  if (group >= 0 && group <= pattern.assign(expression).NumberOfCapturingGroups()) {
    pattern.forEachMatch(text, static_cast<int>(group) + 1, [&](std::span<const Text> groups) {
      found = groups[group];
      return false;
    });
  }
  return found;
}

Overload extractAll(Pattern pattern) {
  const auto list = [pattern](std::string& out, Text text, Text expression, int64_t group) mutable {
    if (group < 0 || group > pattern.assign(expression).NumberOfCapturingGroups()) {
      return;
    }
    pattern.forEachMatch(text, static_cast<int>(group) + 1, [&](std::span<const Text> groups) {
      out.append(out.empty() ? "['" : ",'").append(groups[group]) += '\'';
      return true;
    });
    out.append(out.empty() ? 0 : 1, ']');
  };
  return rowwise(list).defaulting({Value::bigInt(1)});
}

Binder replacer(bool all) {
  return withPattern([all](Pattern pattern) {
    return rowwise([=](std::string& out, Text text, Text expression, Text replacement) mutable {
      const RE2& compiled = pattern.assign(expression);
      const int count = RE2::MaxSubmatch(replacement) + 1;
      Text rest = text;
      pattern.forEachMatch(text, count, [&](std::span<const Text> groups) {
        out.append(rest.data(), groups[0].data());
        compiled.Rewrite(&out, replacement, groups.data(), count);
        rest = {groups[0].data() + groups[0].size(), text.data() + text.size()};
        requireGeneratedBytes(out.size() - std::min(text.size(), out.size()), "regexp_replace");
        return all;
      });
      out += rest;
    });
  });
}

}  // namespace

void addRegularExpressions(Registry& registry) {
  registry.add({"regexp rlike", "(text, pattern) -> BOOLEAN",
                "The REGEXP operator: whether the pattern matches anywhere.",
                "regexp('billie', '^b.l+')", "1"},
               {2, 2}, withPattern(matcher));
  registry.add({"regexp_extract", "(text, pattern, group) -> STRING",
                "A group of the first match, where 0 is all of it. Empty if there is none.",
                "regexp_extract('AbCdE', '([a-z]+)C([a-z]+)', 2)", "d"},
               {3, 3}, withPattern([](Pattern pattern) {
                 return rowwise([=](Text text, Text expression, int64_t group) mutable {
                   return extractGroup(pattern, text, expression, group).value_or("");
                 });
               }));
  registry.add({"regexp_extract_or_null", "(text, pattern, group) -> STRING",
                "As regexp_extract, but NULL if there is none.",
                "regexp_extract_or_null('abc', '[0-9]', 0)", "NULL"},
               {3, 3}, withPattern([](Pattern pattern) {
                 return rowwise([=](Text text, Text expression, int64_t group) mutable {
                   return extractGroup(pattern, text, expression, group);
                 });
               }));
  registry.add(
      {"regexp_extract_all", "(text, pattern[, group]) -> STRING",
       "A group of every match, by default the first, as a list in text. Empty if there is none.",
       "regexp_extract_all('AbCdEfCg', '([a-z]+)C')", "['b','f']"},
      {2, 3}, withPattern(extractAll));
  registry.add({"regexp_replace", "(text, pattern, replacement) -> STRING",
                "Replaces every match. `\\1` to `\\9` stand for its groups.",
                R"(regexp_replace('a b c', '(b)', '<\\1>'))", "a <b> c"},
               {3, 3}, replacer(true));
  registry.add({"regexp_replace_one", "(text, pattern, replacement) -> STRING",
                "Replaces the first match.", "regexp_replace_one('a b c', ' ', '-')", "a-b c"},
               {3, 3}, replacer(false));
}

}  // namespace tarn::functions
