#include "app/line_editor.h"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <new>
#include <utility>

#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include "app/output/terminal_text.h"
#include "base/error.h"
#include "sql/lexer.h"

namespace tarn {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr size_t kMaxListedChoices = 100;

EditLine* openEditor() {
  // libedit decodes keys by the locale, and SQL is UTF-8 whatever the user's locale is.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return el_init("tarn", stdin, stdout, stderr);
}

/// Makes Ctrl-C fail the read that is waiting, where it would have ended the process.
void interruptReadsOnCtrlC() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {};
  sigaction(SIGINT, &action, nullptr);
}

/// As there is within pasted text.
bool isInputWaiting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

size_t charactersIn(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continuesCharacter);
}

/// In whole characters. `sorted` is not empty.
std::string commonStartOf(const std::vector<std::string>& sorted) {
  const std::string& first = sorted.front();
  size_t size = std::ranges::mismatch(first, sorted.back()).in1 - first.begin();
  while (size > 0 && continuesCharacter(first[size])) {
    --size;
  }
  return first.substr(0, size);
}

/// In columns, below the line.
void list(const std::vector<std::string>& choices, size_t terminalWidth) {
  const auto shown = choices | std::views::take(kMaxListedChoices);
  const size_t width = std::ranges::max(shown | std::views::transform(displayWidth)) + 2;
  std::string text;
  for (const auto& row : shown | std::views::chunk(std::max<size_t>(terminalWidth / width, 1))) {
    text += '\n';
    for (const std::string& choice : row) {
      text.append(choice).append(width - displayWidth(choice), ' ');
    }
  }
  if (choices.size() > kMaxListedChoices) {
    text += fmt::format("\nand {} more", choices.size() - kMaxListedChoices);
  }
  writeOut(text + '\n');
}

}  // namespace

LineEditor::LineEditor(std::optional<std::filesystem::path> historyFile)
    : historyFile_(std::move(historyFile)),
      history_(loadHistory()),
      saved_(loadHistory()),
      editor_(openEditor(), el_end) {
  if (!editor_) {
    throw std::bad_alloc();
  }
  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT, +[](EditLine* asking) { return of(asking).prompt_.data(); });
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", nullptr);
  el_set(
      editor, EL_ADDFN, "complete", "Complete the word before the cursor",
      +[](EditLine* asking, int /*key*/) { return of(asking).complete(); });
  el_set(editor, EL_BIND, "\t", "complete", nullptr);
  el_source(editor, nullptr);
  interruptReadsOnCtrlC();
}

LineEditor::Line LineEditor::read(std::string prompt, Completer complete) {
  prompt_ = std::move(prompt);
  complete_ = std::move(complete);
  int size = 0;
  if (const char* text = el_gets(editor_.get(), &size)) {
    return {Ending::Enter, text};
  }
  return {.ending = size < 0 && errno == EINTR ? Ending::Interrupt : Ending::EndOfInput};
}

void LineEditor::remember(const std::string& entry, bool isSecret) {
  HistEvent event{};
  history(history_.get(), &event, H_ENTER, entry.c_str());
  if (historyFile_ && !isSecret) {
    history(saved_.get(), &event, H_ENTER, entry.c_str());
    history(saved_.get(), &event, H_SAVE, historyFile_->c_str());
  }
}

LineEditor::History LineEditor::loadHistory() const {
  History entries(history_init(), history_end);
  if (!entries) {
    throw std::bad_alloc();
  }
  HistEvent event{};
  history(entries.get(), &event, H_SETSIZE, kHistoryEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  if (historyFile_) {
    history(entries.get(), &event, H_LOAD, historyFile_->c_str());
  }
  return entries;
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

unsigned char LineEditor::complete() try {
  EditLine* editor = editor_.get();
  const LineInfo& line = *el_line(editor);
  const std::string_view before(line.buffer, line.cursor);
  if (isInputWaiting() || before.find_first_not_of(" \t") == std::string_view::npos) {
    el_insertstr(editor, "\t");
    return CC_REFRESH;
  }
  const auto [typed, choices] = complete_(before, {line.cursor, line.lastchar});
  if (choices.empty()) {
    return CC_REFRESH_BEEP;
  }
  if (const std::string common = commonStartOf(choices);
      choices.size() == 1 || common.size() > typed.size()) {
    el_deletestr(editor, static_cast<int>(charactersIn(typed)));
    el_insertstr(editor, common.c_str());
    return CC_REFRESH;
  }
  int width = 0;
  el_get(editor, EL_GETTC, "co", &width, nullptr);
  list(choices, width);
  return CC_REDISPLAY;
} catch (const Error&) {
  // It must not pass through libedit, which is C.
  return CC_ERROR;
}

}  // namespace tarn
