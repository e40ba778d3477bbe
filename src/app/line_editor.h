// Reading lines from the terminal with libedit: Emacs keys, history and Ctrl-R.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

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

  explicit LineEditor(std::optional<std::filesystem::path> historyFile);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  Line read(std::string prompt);
  /// Adds an entry to the history, and saves that.
  void remember(const std::string& entry);

 private:
  static char* promptOf(editline* editor);

  const std::optional<std::filesystem::path> historyFile_;
  std::string prompt_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace tarn
