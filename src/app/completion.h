// What Tab offers in the shell. A statement that is half written is searched, not parsed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tarn {

class Session;

struct Completions {
  /// The end of the text before the cursor, which a choice replaces.
  std::string typed;
  /// As they are to be written, in order.
  std::vector<std::string> choices;
};

/// `before` and `after` are the texts on the two sides of the cursor.
Completions completionsAt(std::string_view before, std::string_view after, Session& session);

}  // namespace tarn
