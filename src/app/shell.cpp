#include "app/shell.h"

#include <algorithm>
#include <array>

#include "app/line_editor.h"
#include "app/output/terminal_text.h"
#include "base/names.h"
#include "session/version.h"
#include "sql/redaction.h"

namespace tarn {
namespace {

/// Whether the text leaves no statement, quote or comment open.
bool isComplete(std::string_view text) {
  Script script(text);
  bool terminated = true;
  while (const std::optional<StatementText> statement = script.next()) {
    terminated = statement->terminated;
  }
  return terminated;
}

bool asksToQuit(std::string_view line) {
  constexpr auto kWords = std::to_array<std::string_view>({"quit", "exit", "\\q"});
  const std::optional<StatementText> first = Script(line).next();
  return first && std::ranges::contains(kWords, toLowerAscii(first->text));
}

std::string promptFor(const CurrentDatabase& current) {
  if (!current.database.empty()) {
    return printable(fmt::format("{}.{}> ", current.catalog, current.database));
  }
  return printable(current.catalog == kInternalCatalog ? "tarn" : current.catalog) + "> ";
}

/// Reads lines until they make whole statements. Empty after Ctrl-C; nothing if it is time to go.
std::optional<std::string> readStatements(LineEditor& editor, Console& console) {
  const std::string prompt = promptFor(console.state().current);
  const std::string continuation = fmt::format("{:>{}}", "-> ", displayWidth(prompt));
  std::string text;
  const auto complete = [&](std::string_view before, std::string_view after) {
    return console.complete(text + std::string(before), after);
  };
  while (true) {
    const auto [ending, line] = editor.read(text.empty() ? prompt : continuation, complete);
    if (ending != LineEditor::Ending::Enter) {
      writeOut("\n");
      return ending == LineEditor::Ending::Interrupt ? std::optional("") : std::nullopt;
    }
    if (text.empty() && asksToQuit(line)) {
      return std::nullopt;
    }
    // Looking only when the answer can have changed keeps a long paste linear.
    const bool mayEnd = text.empty() || line.contains(';') || line.contains("*/");
    text += line;
    if (mayEnd && isComplete(text)) {
      return text;
    }
  }
}

}  // namespace

void runShell(Console& console, const std::optional<std::filesystem::path>& historyFile) {
  LineEditor editor(historyFile);
  writeOut(fmt::format(
      "{}. End a statement with ';'. Tab completes, Ctrl-C cancels, and Ctrl-D leaves.\n",
      releaseName()));
  while (!console.killed()) {
    const std::optional<std::string> text = readStatements(editor, console);
    if (!text) {
      return;
    }
    if (Script(*text).next()) {
      editor.remember(text->substr(0, text->find_last_not_of('\n') + 1),
                      withoutUrlSecrets(withoutLikelySecrets(*text)) != *text);
      console.run(*text);
    }
  }
}

}  // namespace tarn
