// Reading lines from the terminal with libedit: Emacs keys, history, Ctrl-R and Tab.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/completion.h"

struct editline;
struct history;

namespace tarn {

/// There may be one at a time, on the thread that takes SIGINT.
class LineEditor {
 public:
  enum class Ending : uint8_t { Enter, Interrupt, EndOfInput };

  struct Line {
    Ending ending = Ending::Enter;
    /// With its line feed. A recalled entry may have several lines.
    std::string text;
  };

  /// It is given the line's text on the two sides of the cursor.
  using Completer = std::function<Completions(std::string_view before, std::string_view after)>;

  explicit LineEditor(std::optional<std::filesystem::path> historyFile);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  Line read(std::string prompt, Completer complete);
  /// Adds an entry to the history, and to its file unless it is secret.
  void remember(const std::string& entry, bool isSecret);

 private:
  using History = std::unique_ptr<struct history, void (*)(struct history*)>;

  History loadHistory() const;
  static LineEditor& of(editline* editor);
  /// Returns one of libedit's CC_ codes.
  unsigned char complete();

  const std::optional<std::filesystem::path> historyFile_;
  std::string prompt_;
  Completer complete_;
  History history_;
  /// The entries that may be written down.
  History saved_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace tarn
