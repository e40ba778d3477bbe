// LIKE. A pattern is cut at each % into pieces. The first must match at the start and the last at
// the end; the others are found from left to right, each as early as it can be, which needs no
// backtracking. Pieces without _ are found 16 bytes at a time.
#include <string>
#include <vector>

#include <hwy/highway.h>

#include "base/error.h"
#include "function/families.h"
#include "function/utf8.h"

namespace tarn::functions {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kNoMatch = std::string_view::npos;

/// The end of the first `needle` in `text` from `from` on. It reads a little past the text, which a
/// Buffer's padding allows. Only places where the needle's first and last bytes fit are compared.
size_t findEnd(std::string_view text, size_t from, std::string_view needle) {
  const hn::Full128<uint8_t> tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto first = hn::Set(tag, needle.front());
  const auto last = hn::Set(tag, needle.back());
  for (size_t start = from; start + needle.size() <= text.size(); start += hn::Lanes(tag)) {
    const auto fits = hn::And(hn::Eq(hn::LoadU(tag, bytes + start), first),
                              hn::Eq(hn::LoadU(tag, bytes + start + needle.size() - 1), last));
    for (uint64_t places = hn::BitsFromMask(tag, fits); places != 0; places &= places - 1) {
      const size_t place = start + std::countr_zero(places);
      if (place + needle.size() > text.size()) {
        return kNoMatch;
      }
      if (std::memcmp(bytes + place, needle.data(), needle.size()) == 0) {
        return place + needle.size();
      }
    }
  }
  return kNoMatch;
}

/// The part of a pattern between two %: literal runs, with one _ between each two.
struct Piece {
  std::vector<std::string> runs{1};

  bool isLiteral() const { return runs.size() == 1; }

  /// The end of the match that starts at `offset`.
  size_t matchAt(std::string_view text, size_t offset) const {
    for (const std::string& run : runs) {
      if (&run != runs.data()) {
        if (offset == text.size()) {
          return kNoMatch;
        }
        offset = utf8::advance(text, offset, 1);
      }
      if (!text.substr(offset).starts_with(run)) {
        return kNoMatch;
      }
      offset += run.size();
    }
    return offset;
  }

  /// The end of the first match from `from` on; with `atEnd`, of one that ends the text.
  size_t find(std::string_view text, size_t from, bool atEnd) const {
    if (isLiteral() && atEnd) {
      return text.substr(from).ends_with(runs[0]) ? text.size() : kNoMatch;
    }
    if (isLiteral()) {
      return runs[0].empty() ? from : findEnd(text, from, runs[0]);
    }
    for (; from < text.size(); from = utf8::advance(text, from, 1)) {
      const size_t end = matchAt(text, from);
      if (atEnd ? end == text.size() : end != kNoMatch) {
        return end;
      }
    }
    return kNoMatch;
  }
};

class LikePattern {
 public:
  LikePattern(std::string_view pattern, std::string_view escape) {
    if (utf8::countCharacters(escape) > 1) {
      throwUser(ErrorCode::WrongArguments, "ESCAPE takes one character, not '{}'", escape);
    }
    for (size_t i = 0; i < pattern.size(); ++i) {
      std::vector<std::string>& runs = pieces_.back().runs;
      if (!escape.empty() && pattern.substr(i).starts_with(escape) &&
          i + escape.size() < pattern.size()) {
        i += escape.size();
        runs.back() += pattern[i];
      } else if (pattern[i] == '%') {
        pieces_.emplace_back();
      } else if (pattern[i] == '_') {
        runs.emplace_back();
      } else {
        runs.back() += pattern[i];
      }
    }
  }

  bool matches(std::string_view text) const {
    size_t offset = pieces_.front().matchAt(text, 0);
    for (size_t i = 1; i < pieces_.size() && offset != kNoMatch; ++i) {
      offset = pieces_[i].find(text, offset, i + 1 == pieces_.size());
    }
    return offset == text.size();
  }

 private:
  std::vector<Piece> pieces_{1};
};

MaybeBinding bindLike(Call call) {
  const std::optional<std::string> escape = call.size() == 3 ? literalText(call[2]) : "\\";
  if (!escape) {
    throwUser(ErrorCode::WrongArguments, "ESCAPE takes a string literal");
  }
  const std::optional<std::string> pattern = literalText(call[1]);
  const LikePattern compiled(pattern.value_or(""), *escape);
  const auto fixed = [compiled](Text text, Text /*pattern*/) { return compiled.matches(text); };
  const auto varying = [escape = *escape](Text text, Text own) {
    return LikePattern(own, escape).matches(text);
  };
  ScalarBinding binding = pattern ? rowwise(fixed).bind() : rowwise(varying).bind();
  binding.parameters.resize(call.size(), TypeKind::String);
  return binding;
}

}  // namespace

void addLike(Registry& registry) {
  registry.add(
      {"like", "(text, pattern[, escape]) -> BOOLEAN",
       "The LIKE operator: `%` matches any run of characters, and `_` any one. Case matters.",
       "'tarn' LIKE 't_r%'", "1"},
      {2, 3}, bindLike);
}

}  // namespace tarn::functions
