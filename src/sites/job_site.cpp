#include "sites/job_site.hpp"

#include "sites/allocations.hpp"

namespace shoal::sites {
namespace {

/// What a launcher and its launches share. The last of them to go gives the allocation back.
struct Tenancy {
  explicit Tenancy(std::shared_ptr<Allocations> all) : all(std::move(all)) {}
  Tenancy(const Tenancy&) = delete;
  Tenancy& operator=(const Tenancy&) = delete;
  ~Tenancy() {  // NOLINT(bugprone-exception-escape): only if memory has run out.
    if (!held) return;
    held->release();
    all->on_change();
  }

  std::shared_ptr<Allocations> all;
  std::shared_ptr<Allocation> held;
};

class JobLaunch final : public Launch {
 public:
  JobLaunch(std::shared_ptr<Tenancy> tenancy, Events events) : tenancy_(std::move(tenancy)) {
    if (!tenancy_->held || tenancy_->held->over()) tenancy_->held = tenancy_->all->request();
    allocation_ = tenancy_->held;
    life_ = allocation_->begin_life(std::move(events));
    tenancy_->all->on_change();
  }
  ~JobLaunch() override { stop(); }  // NOLINT(bugprone-exception-escape): only if memory has run out.

  /// The agent lets one life end before it begins the next, so there is nothing to wait for here.
  void stop() override {
    if (!std::exchange(life_->over, true)) tenancy_->all->on_change();
  }

  /// Output comes with the report of an end. Before that, it is in the job's log.
  std::string last_output(std::size_t lines) override {
    if (!life_->output.empty() || !allocation_->log().starts_with('/'))
      return last_lines(life_->output, lines);
    return fmt::format("\n  (see {}){}", allocation_->log(),
                       last_lines(tenancy_->all->end_of_log(allocation_->log()), lines));
  }

  Sockets sockets() const override { return life_->sockets; }
  std::string place() const override { return allocation_->place(); }

 private:
  std::shared_ptr<Tenancy> tenancy_;
  std::shared_ptr<Allocation> allocation_;
  std::shared_ptr<Allocation::Life> life_;
};

class JobSite final : public Site {
 public:
  JobSite(http::Loop& loop, const SiteOptions& options, Notify notify)
      : all_(std::make_shared<Allocations>(loop, options, std::move(notify))),
        start_timeout_(options.start_timeout) {}

  Launcher add_launcher() override {
    return {fmt::format("server {}", launchers_++), start_timeout_,
            [tenancy = std::make_shared<Tenancy>(all_)](Launch::Events events) {
              return std::make_unique<JobLaunch>(tenancy, std::move(events));
            }};
  }

 private:
  std::shared_ptr<Allocations> all_;
  std::chrono::seconds start_timeout_;
  std::size_t launchers_ = 0;
};

}  // namespace

std::unique_ptr<Site> make_job_site(http::Loop& loop, const SiteOptions& options, Notify notify) {
  return std::make_unique<JobSite>(loop, options, std::move(notify));
}

}  // namespace shoal::sites
