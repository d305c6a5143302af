#include "cli/line_editor.h"

#include <histedit.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "cli/client/terminal.h"

namespace nq::cli {
namespace {

constexpr int kHistoryEntries = 1'000;

// A home that cannot be written to only costs the history.
std::string HistoryFile() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state == nullptr && home == nullptr) return "";
  const std::string folder = (state != nullptr ? state : std::string(home) + "/.local/state") + "/nearquery";
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  return folder + "/history";
}

LineEditor& OwnerOf(editline* editor) {
  LineEditor* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *owner;
}

}  // namespace

LineEditor::LineEditor() : history_file_(HistoryFile()), history_(history_init()) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  // The library would look only in the folder that it was installed to.
  setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", /*replace=*/0);
  HistEvent event;
  ::history(history_, &event, H_SETSIZE, kHistoryEntries);
  ::history(history_, &event, H_SETUNIQUE, 1);
  ::history(history_, &event, H_LOAD, history_file_.c_str());

  editor_ = el_init("nearquery", stdin, stderr, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, Prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, ::history, history_);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "^I", "ed-insert", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);
  // As a signal, Ctrl-C would be missed if it came between two reads of a key. So it is a key too.
  el_set(editor_, EL_SETTY, "-d", "intr=", "-intr", nullptr);
  el_wset(editor_, EL_ADDFN, L"interrupt", L"Drop what was typed", Interrupt);
  el_set(editor_, EL_BIND, "^C", "interrupt", nullptr);
  el_set(editor_, EL_BIND, "-a", "^C", "interrupt", nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

char* LineEditor::Prompt(editline* editor) { return OwnerOf(editor).prompt_.data(); }

unsigned char LineEditor::Interrupt(editline* editor, wint_t /*key*/) {
  OwnerOf(editor).interrupted_ = true;
  return CC_EOF;
}

LineEditor::Event LineEditor::Read(std::string prompt, std::string& line) {
  prompt_ = std::move(prompt);
  interrupted_ = false;
  const InterruptWatch watch;  // for a terminal on which lines cannot be edited
  // The library would show the prompt first, and the kernel would take the keys that are pressed at once.
  el_set(editor_, EL_PREP_TERM, 1);
  int size = 0;
  const char* text = el_gets(editor_, &size);
  if (text != nullptr) {
    line = text;
    return Event::kLine;
  }
  std::fputs("\n", stderr);
  return InterruptWatch::Take() || interrupted_ ? Event::kInterrupt : Event::kEnd;
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event;
  ::history(history_, &event, H_ENTER, entry.c_str());
  ::history(history_, &event, H_SAVE, history_file_.c_str());
}

}  // namespace nq::cli
