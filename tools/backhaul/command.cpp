#include "command.hpp"

#include "report/json.hpp"

namespace backhaul::cli {

pipeline::Session& Invocation::session() {
  if (!session_) session_.emplace(settings_, console_);
  return *session_;
}

int Invocation::finish(const Results& results) {
  if (console_.wants_json()) console_.print(report::json_report(results));
  for (const auto& result : results) {
    const std::string text = report::terminal_report(result, console_.style());
    if (!console_.wants_json()) {
      console_.print(text);
    } else if (result.status == Status::failed) {
      console_.complain(text);
    }
  }
  if (results.empty()) console_.note("nothing to do");
  return exit_code(results);
}

int exit_code(ErrorKind kind) {
  if (kind == ErrorKind::refused) return 1;
  return kind == ErrorKind::usage || kind == ErrorKind::policy ? 2 : 3;
}

int exit_code(const Results& results) {
  int code = 0;
  for (const auto& result : results) {
    if (result.needs_person()) code = std::max(code, result.error ? exit_code(result.error->kind()) : 1);
  }
  return code;
}

}  // namespace backhaul::cli
