#pragma once

#include <map>
#include <set>
#include <string>

#include "cases/report.hpp"

namespace backhaul::cases {

/// How each case ended in all the runs of one step on one tree.
class Tally {
public:
  struct Record {
    Case first_failure;  ///< Or else as it first ended.
    int passes = 0;
    int failures = 0;

    [[nodiscard]] CaseStatus status() const {
      if (failures > 0) return passes > 0 ? CaseStatus::flaky : CaseStatus::failed;
      return passes > 0 ? CaseStatus::passed : CaseStatus::skipped;
    }
  };

  /// If the run was asked for `only` some cases, the others may have run in part, and do not count.
  void add(const Cases& run, const std::vector<std::string>& only = {}) {
    ++runs_;
    const std::set<std::string> wanted(only.begin(), only.end());
    for (const auto& one : run) {
      if (!wanted.empty() && !wanted.contains(one.name)) continue;
      Record& record = records_.try_emplace(one.name, Record{one}).first->second;
      if (one.has_failed() && record.failures++ == 0) record.first_failure = one;
      if (one.status == CaseStatus::passed || one.status == CaseStatus::flaky) ++record.passes;
    }
  }

  [[nodiscard]] int runs() const { return runs_; }
  [[nodiscard]] const std::map<std::string, Record>& records() const { return records_; }

  /// Nothing if no report had it.
  [[nodiscard]] std::optional<CaseStatus> status_of(const std::string& name) const {
    const auto found = records_.find(name);
    return found == records_.end() ? std::nullopt : std::optional(found->second.status());
  }

  [[nodiscard]] std::vector<std::string> names_with(CaseStatus status) const {
    std::vector<std::string> names;
    for (const auto& [name, record] : records_) {
      if (record.status() == status) names.push_back(name);
    }
    return names;
  }

private:
  int runs_ = 0;
  std::map<std::string, Record> records_;
};

}  // namespace backhaul::cases
