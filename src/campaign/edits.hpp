#pragma once

#include <set>

#include "campaign/change.hpp"
#include "campaign/witness.hpp"

namespace shoal::campaign {

/// Tells which runs were made by a simulator as it no longer is. What cannot be seen has not changed.
class Edits {
 public:
  struct Verdict {
    std::set<std::string> changes;  ///< Empty if the run is current.
    bool is_vouched_for = false;
    bool knows_files = false;
    bool knows_version = false;
  };

  /// Carries out `attempt`. No change may wait for a host, so it is undone and begun again whenever `judge`
  /// needs a look at one.
  static Json with(Workspace& workspace, const std::function<Json(Change&, Edits&)>& attempt);

  /// Of other machines only these are asked, and only briefly.
  void ask_only(const std::vector<const Host*>& hosts);
  /// `run` is a whole row of one that has ended.
  const Verdict& judge(const Executable& simulator, const JobRow& run);
  /// Stores what was seen. All runs made like those found outdated are then current, until the next edit.
  void accept(const Executable& simulator);

  /// All that `judge` has found changed, as a phrase.
  std::string changes() const;
  /// The hosts that were asked in vain.
  Json silent_hosts() const;

 private:
  struct Look {
    std::optional<Sighting> sighting;
    int times = 0;
  };
  struct Making {
    std::string host;
    jobs::Program program;
  };
  struct Vouch {
    std::string made_by;
    std::string same_as;
    auto operator<=>(const Vouch&) const = default;
  };
  /// What holds for one attempt.
  struct Findings {
    std::map<Key, Making> launches;
    std::map<std::string, std::vector<Sighting>> sightings;  // By host.
    std::map<std::tuple<Key, std::size_t, bool, bool, std::string>, Verdict> verdicts;
    std::set<Vouch> wanted;
  };

  const Sighting* present(const Executable& simulator, const std::string& host);
  void take_look(Workspace& workspace, const Host& host, const jobs::Program& program);

  Change* change_ = nullptr;
  std::optional<std::set<Key>> only_;
  std::map<std::string, Look> looks_;  // By host.
  Findings found_;
};

}  // namespace shoal::campaign
