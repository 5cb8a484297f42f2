#include "saved/handed_inputs.hpp"

#include "workspace/checkout.hpp"

namespace backhaul::saved {

fs::path inputs_folder(const fs::path& hand_off) {
  return hand_off / "inputs";
}

void write_build_inputs(git::Clone& clone, const policy::Policy& policy, const HandOff& hand_off,
                        const fs::path& folder) {
  if (hand_off.options.no_steps) return;
  std::map<git::Oid, git::Oids> heads_by_base;
  for (const auto& work : hand_off.jobs) {
    const policy::Steps steps = policy.branch(work.target).steps;
    const bool generates =
        !work.generated && (policy::any_command(steps.generate) || policy::any_command(steps.format));
    if (work.is_verifiable(policy) && (generates || policy::any_command(steps.verify)))
      heads_by_base[*work.base].push_back(work.head.value());
  }
  for (const auto& [base, heads] : heads_by_base) {
    const Scratch place;
    workspace::Checkout checkout(clone.repo(), base, place.path(),
                                 {clone.origin().remote(), clone.is_online()});
    checkout.export_inputs(inputs_folder(folder));
    for (const auto& head : heads) {
      if (head == base) continue;
      checkout.reset(head);
      checkout.export_inputs(inputs_folder(folder));
    }
  }
}

}  // namespace backhaul::saved
