#pragma once

#include <cwchar>
#include <string>

struct editline;
struct history;

namespace nq::cli {

// Reads lines from the terminal, with editing and a history that is kept between runs.
class LineEditor {
 public:
  enum class Event { kLine, kInterrupt, kEnd };

  // Call before any other thread starts.
  LineEditor();
  ~LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  Event Read(std::string prompt, std::string& line);
  void Remember(const std::string& entry);

 private:
  static char* Prompt(editline* editor);
  static unsigned char Interrupt(editline* editor, wint_t key);

  std::string prompt_;
  bool interrupted_ = false;
  std::string history_file_;  // empty if there is no home
  struct history* history_;
  editline* editor_;
};

}  // namespace nq::cli
