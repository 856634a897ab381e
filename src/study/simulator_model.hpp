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
  /// The seed of the run that answered this study's request, now or before it resumed.
  std::int64_t run_seed(const std::string& model, const Json& config, std::uint64_t seed);
  /// The seeds and inputs of the requests for which this study has runs, ended or not.
  std::vector<std::pair<std::uint64_t, Vector>> ordered(const std::string& model, const Json& config);

  bool is_integer(const std::string& input) const;
  bool is_deterministic() const { return runs_->description().at("deterministic").boolean(); }
  /// While this is set, requests get runs of their own, which all studies of the unchanged simulator share.
  void set_checking(bool is_checking);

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

  struct Study {
    std::string name;
    Json config;
  };

  /// The seeds of runs that did not get the one that was asked for, by their keys less the point.
  struct MovedSeeds {
    std::mutex mutex;
    std::map<std::string, std::int64_t> by_key;

    void note(const std::string& key, std::int64_t seed);
  };

  /// All but the inputs. Throws InputError.
  Json::Object fixed_values(const Json& config) const;
  Json::Object values_for(const Request& request, const Json& config) const;

  const std::shared_ptr<SimulatorRuns> runs_;
  const campaign::Parameters parameters_;
  const Seeds seeds_;
  std::vector<Input> inputs_;
  std::size_t input_count_;
  const std::string nameless_study_;
  const std::shared_ptr<Fits> fits_ = std::make_shared<Fits>();
  const std::shared_ptr<MovedSeeds> moved_ = std::make_shared<MovedSeeds>();

  std::mutex mutex_;
  std::map<std::string, Study> studies_;  // By model and config.
  bool is_checking_ = false;
  std::uint64_t requests_ = 0;
};

}  // namespace shoal::study
