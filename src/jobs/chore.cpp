#include "jobs/chore.hpp"

#include <filesystem>

namespace shoal::jobs {
namespace {

std::string trouble_of(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const std::filesystem::filesystem_error& fault) {
    return "cannot write " + (fault.path2().empty() ? fault.path1() : fault.path2()).string() + ": " +
           fault.code().message();
  } catch (const std::exception& fault) {
    return *fault.what() ? fault.what() : "an unknown error";
  }
}

}  // namespace

Chore::~Chore() {
  if (thread_.joinable()) thread_.join();
}

bool Chore::run(const std::function<void()>& work) {
  if (!is_ready()) return false;
  note(trouble_of(work));
  return trouble_.empty();
}

void Chore::start(std::function<void()> work, std::function<void()> then, std::function<void()> wake) {
  then_ = std::move(then);
  done_ = false;
  thread_ = std::thread([this, work = std::move(work), wake = std::move(wake)] {
    outcome_ = trouble_of(work);
    done_ = true;
    wake();
  });
}

bool Chore::finish() {
  if (!thread_.joinable() || !done_) return false;
  thread_.join();
  note(std::move(outcome_));
  std::exchange(then_, {})();
  return true;
}

void Chore::note(std::string trouble) {
  trouble_ = std::move(trouble);
  if (trouble_.empty()) return recovery_.on_work_done();
  not_before_ = Clock::now() + recovery_.on_failure(Clock::now());
}

}  // namespace shoal::jobs
