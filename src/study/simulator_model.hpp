#pragma once

#include <atomic>

#include "campaign/parameters.hpp"
#include "jobs/model_call.hpp"
#include "study/simulator_runs.hpp"

namespace shoal::study {

/// A workspace's simulator as a model with one input vector and one output vector. Each evaluation is a run.
/// A request's config fixes parameters, and its model names the results: one key, or a JSON list of them.
class SimulatorModel final : public Evaluator {
 public:
  /// Whether a request's seed decides that of its run. If not, each run gets its own, as in a sweep.
  enum class Seeds { of_requests, of_runs };

  static std::string model_for(const std::vector<std::string>& result_keys);
  /// What a run gets for a request's seed, which may be larger than a simulator can take.
  static std::int64_t run_seed(std::uint64_t seed);

  /// `inputs` name parameters; k[0], k[1], ... fill a list in the Object k. Throws InputError.
  SimulatorModel(std::shared_ptr<SimulatorRuns> runs, const std::vector<std::string>& inputs, Seeds seeds);

  ModelShape shape(const std::string& model, const Json& config) override;
  std::size_t slots() const override;
  Ticket submit(Request request, Callback done) override;
  void cancel(Ticket ticket) override;

  /// What tells this simulator from a changed one: its definition, version, files and the defaults in use.
  Json::Object identity(const Json& config) const;
  std::optional<std::string> changed_file() const { return runs_->changed_file(); }
  /// Names the study that asks for this model and config. A request finds the run that the same study ordered
  /// for it before, and no other's, unless the simulator is deterministic.
  void belongs_to(const std::string& model, const Json& config, std::string study);

 private:
  struct Input {
    std::size_t parameter;
    std::optional<std::size_t> list_size;
  };

  /// How many results had the outputs that were asked for, and how many did not.
  struct Fits {
    std::atomic<std::size_t> good = 0;
    std::atomic<std::size_t> bad = 0;
  };

  /// All but the inputs. Throws InputError.
  Json::Object fixed_values(const Json& config) const;
  Json::Object values_for(const Request& request) const;

  const std::shared_ptr<SimulatorRuns> runs_;
  const campaign::Parameters parameters_;
  const Seeds seeds_;
  std::vector<Input> inputs_;
  std::size_t input_count_;
  const std::string nameless_study_;
  const std::shared_ptr<Fits> fits_ = std::make_shared<Fits>();

  std::mutex mutex_;
  std::map<std::string, std::string> studies_;
  std::uint64_t requests_ = 0;
};

}  // namespace shoal::study
