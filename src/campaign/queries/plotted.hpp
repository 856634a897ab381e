#pragma once

#include "campaign/queries/choice.hpp"

namespace shoal::campaign {

/// The sets and the jobs that a plot shows. The request must outlive it.
class Plotted {
 public:
  /// `values` name what is plotted, and `axes` the parameters that it is plotted against.
  Plotted(Workspace& workspace, const Fields& request, const std::vector<std::string>& values,
          const std::vector<std::string>& axes);

  static Keys keys() { return joined({Selection::keys(), {"through", "ignore"}}); }

  const Executable& simulator() const { return selection_.simulator(); }
  const Choice& choice() const { return choice_; }
  const std::vector<const Column*>& values() const { return values_; }
  const std::vector<std::size_t>& axes() const { return axes_; }  ///< Places of parameters.
  const Rows& sets() const { return sets_; }
  const Rows& jobs() const { return jobs_; }
  /// What a plot must say of its jobs: their states, missing values and versions.
  Json::Object notes() const;

 private:
  std::vector<std::size_t> parameters_named(const std::vector<std::string>& names) const;
  void slice(const Id& through, const std::vector<std::size_t>& ignored);
  void keep_like_the_newest_analysis();

  SheetView view_;
  Selection selection_;
  Subjects subjects_;
  Choice choice_;
  std::vector<std::string> names_;
  std::vector<const Column*> values_;
  std::vector<std::size_t> axes_;
  Rows sets_;
  Rows jobs_;
  Json::Object analysis_notes_;
};

}  // namespace shoal::campaign
