#pragma once

#include <filesystem>

#include "core/settings.hpp"
#include "infer/problem.hpp"
#include "pool/options.hpp"
#include "study/series_table.hpp"
#include "study/simulator_table.hpp"

namespace shoal::study {

/// Where a model's servers come from: a shell command or URLs. A workspace's simulator needs none.
struct Servers {
  std::string command;
  std::vector<std::string> urls;
  std::string simulator;
  Json::Object order;  ///< Where and how the simulator runs.

  bool operator==(const Servers&) const = default;
};

/// What a problem file says of a level, beyond what the sampler needs.
struct LevelEntry {
  Servers servers;  ///< Empty for a surrogate.
  std::optional<pool::PoolOptions> own_pool;
  std::optional<std::string> fingerprint;
  std::string description;
  std::string where;  ///< "file:line", for messages.
};

/// Only inference requires [data], and only it reads [sampler] and [[series]].
enum class DataIs { required, optional, ignored };

/// A problem file, checked as far as it can be without asking the model.
struct ProblemFile {
  static ProblemFile read(const std::filesystem::path& path, DataIs data = DataIs::required);

  /// A method's own table, which it reads itself.
  std::optional<Settings> table(std::string_view name) const;
  /// Leaves the other levels without a model, so that no servers start for them.
  void keep_only(const Sizes& wanted);

  std::filesystem::path path;  ///< Absolute. Its folder is the one that the key `folder` names, if any.
  std::vector<std::string> parameter_names;
  std::vector<std::string>
      output_names;        ///< One for each number that the model must return, if that is known.
  infer::Problem problem;  ///< Its levels get their evaluators once the servers run.
  std::vector<LevelEntry> levels;
  pool::PoolOptions pool;       ///< Without a command or URLs, which the levels have.
  std::filesystem::path trace;  ///< Empty for none.
  infer::SamplerOptions sampler;
  std::vector<SeriesEntry> series;
  std::optional<Settings> root;
  ConnectToOwner
      connect_to_owner;  ///< For whoever reads the file to fill in, so that it may name simulators.
};

}  // namespace shoal::study
