#include "app/line_editor.h"

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <new>
#include <utility>

#include <histedit.h>

namespace tarn {
namespace {

constexpr int kHistoryEntries = 1000;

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

}  // namespace

LineEditor::LineEditor(std::optional<std::filesystem::path> historyFile)
    : historyFile_(std::move(historyFile)),
      history_(history_init(), history_end),
      editor_(openEditor(), el_end) {
  if (!history_ || !editor_) {
    throw std::bad_alloc();
  }
  HistEvent event{};
  history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  if (historyFile_) {
    history(history_.get(), &event, H_LOAD, historyFile_->c_str());
  }
  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT, &promptOf);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", nullptr);
  el_set(editor, EL_BIND, "\t", "ed-insert", nullptr);
  el_source(editor, nullptr);
  interruptReadsOnCtrlC();
}

LineEditor::Line LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  int size = 0;
  if (const char* text = el_gets(editor_.get(), &size)) {
    return {Ending::Enter, text};
  }
  return {.ending = size < 0 && errno == EINTR ? Ending::Interrupt : Ending::EndOfInput};
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event{};
  history(history_.get(), &event, H_ENTER, entry.c_str());
  if (historyFile_) {
    history(history_.get(), &event, H_SAVE, historyFile_->c_str());
  }
}

char* LineEditor::promptOf(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<LineEditor*>(self)->prompt_.data();
}

}  // namespace tarn
