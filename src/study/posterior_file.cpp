#include "study/posterior_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/netcdf.hpp"
#include "study/result_folder.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t max_name_bytes = 200;

/// A parameter, or the entries name[0], name[1], ... of a vector.
struct Block {
  std::string name;
  std::size_t first;
  std::size_t size;
  bool is_vector;
};

std::vector<Block> blocks_of(const std::vector<std::string>& names) {
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t bracket = names[i].find('[');
    if (bracket == std::string::npos || names[i].ends_with("[0]")) {
      blocks.push_back({names[i].substr(0, bracket), i, 1, bracket != std::string::npos});
    } else {
      ++blocks.back().size;
    }
  }
  return blocks;
}

/// netCDF refuses a name that is long, ends in a space or is taken.
std::string unused_name(std::string name, std::set<std::string>& taken) {
  if (name.size() > max_name_bytes) name = "parameter";
  if (name.ends_with(' ')) name.back() = '_';
  std::string unused = name;
  for (int count = 2; !taken.insert(unused).second; ++count) unused = fmt::format("{}_{}", name, count);
  return unused;
}

std::vector<long long> counting_to(std::size_t count) {
  std::vector<long long> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<int> chain_and_draw(int group) {
  std::vector<int> dimensions(2, -1);  // If one is missing, the next call says so.
  nc_inq_dimid(group, "chain", dimensions.data());
  nc_inq_dimid(group, "draw", &dimensions[1]);
  return dimensions;
}

}  // namespace

// The library would take some relative paths for URLs.
PosteriorFile::PosteriorFile(const ProblemFile& file, std::filesystem::path path)
    : file_(file),
      path_(std::move(path)),
      draft_(std::filesystem::canonical(path_.parent_path()) / path_.filename() += ".part"),
      row_width_(file.parameter_names.size() + 2),
      rows_per_write_(std::clamp<std::size_t>((1 << 20) / (row_width_ * file.sampler.chains), 16, 512)) {
  check(nc_create(draft_.c_str(), NC_CLOBBER | NC_NETCDF4, &id_));
  keep_from_children(draft_);
}

PosteriorFile::~PosteriorFile() {
  if (id_ >= 0) nc_close(id_);
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void PosteriorFile::check(int status) const {
  if (status != NC_NOERR) throw Error("cannot write {}: {}", path_.string(), nc_strerror(status));
}

int PosteriorFile::add_dimension(int group, const std::string& name, std::size_t length) {
  int id = 0;
  check(nc_def_dim(group, name.c_str(), length, &id));
  return id;
}

int PosteriorFile::add_variable(int group, const std::string& name, int type,
                                const std::vector<int>& dimensions) {
  int id = 0;
  check(nc_def_var(group, name.c_str(), type, static_cast<int>(dimensions.size()), dimensions.data(), &id));
  return id;
}

void PosteriorFile::add_coordinates(int group, const char* dimension, const std::vector<long long>& values) {
  int id = 0;
  check(nc_inq_varid(group, dimension, &id));
  const std::size_t start = 0;
  const std::size_t count = values.size();
  check(nc_put_vara_longlong(group, id, &start, &count, values.data()));
}

int PosteriorFile::add_group(const std::string& name, std::size_t draws) {
  int group = 0;
  check(nc_def_grp(id_, name.c_str(), &group));
  for (const auto& [key, text] :
       {std::pair("inference_library", "shoal"), {"inference_library_version", SHOAL_VERSION}})
    check(nc_put_att_text(group, NC_GLOBAL, key, std::strlen(text), text));
  add_variable(group, "chain", NC_INT64, {add_dimension(group, "chain", file_.sampler.chains)});
  add_variable(group, "draw", NC_INT64, {add_dimension(group, "draw", draws)});
  add_coordinates(group, "chain", counting_to(file_.sampler.chains));
  return group;
}

PosteriorFile::Level& PosteriorFile::level_at(std::size_t index) {
  Level& level = levels_[index];
  if (!level.chains.empty()) return level;
  const bool finest = index == file_.problem.finest();
  const int states = add_group(finest ? "posterior" : fmt::format("level_{}", index), NC_UNLIMITED);
  const int statistics =
      add_group(finest ? "sample_stats" : fmt::format("level_{}_sample_stats", index), NC_UNLIMITED);
  level.groups = {states, statistics};
  const auto add_columns = [&](int group, const Block& block, int type, const std::string& dimension) {
    std::vector<int> dimensions = chain_and_draw(group);
    if (block.is_vector) dimensions.push_back(add_dimension(group, dimension, block.size));
    const int id = add_variable(group, block.name, type, dimensions);
    // Each write is one chunk, and so needs no cache.
    const std::array<std::size_t, 3> chunk{1, rows_per_write_, block.size};
    check(nc_def_var_chunking(group, id, NC_CHUNKED, chunk.data()));
    check(nc_set_var_chunk_cache(group, id, 1, 1, 1));
    level.variables.push_back({group, id, block.first, block.size});
  };
  std::set<std::string> taken{"chain", "draw"};
  std::vector<Block> blocks = blocks_of(file_.parameter_names);
  for (Block& block : blocks) block.name = unused_name(block.name, taken);
  for (const Block& block : blocks)
    add_columns(states, block, NC_DOUBLE, unused_name(block.name + "_dim_0", taken));
  add_columns(statistics, {"lp", row_width_ - 2, 1, false}, NC_DOUBLE, {});
  add_columns(statistics, {"accepted", row_width_ - 1, 1, false}, NC_BYTE, {});
  level.chains.resize(file_.sampler.chains);
  return level;
}

void PosteriorFile::add(const infer::Draw& draw) {
  Level& level = level_at(draw.level);
  Vector& waiting = level.chains[draw.chain].waiting;
  waiting.insert(waiting.end(), draw.parameters.begin(), draw.parameters.end());
  waiting.insert(waiting.end(), {draw.log_density, draw.moved ? 1.0 : 0.0});
  if (waiting.size() == rows_per_write_ * row_width_) write_waiting(level, draw.chain);
}

void PosteriorFile::write_waiting(Level& level, std::size_t chain) {
  auto& [written, waiting] = level.chains[chain];
  const std::size_t rows = waiting.size() / row_width_;
  if (rows == 0) return;
  for (const Variable& variable : level.variables) {
    Vector values(rows * variable.width);
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(&waiting[row * row_width_ + variable.first_column], variable.width,
                  &values[row * variable.width]);
    const std::array<std::size_t, 3> start{chain, written, 0};
    const std::array<std::size_t, 3> count{1, rows, variable.width};
    check(nc_put_vara_double(variable.group, variable.id, start.data(), count.data(), values.data()));
  }
  written += rows;
  waiting.clear();
}

void PosteriorFile::add_data(const Predictive& predictive) {
  const std::vector<std::vector<Replicate>> chains = predictive.replicates();
  if (chains.empty() || chains.front().empty()) return;
  const auto add_outputs = [&](int group, std::vector<int> dimensions, const Vector& values) {
    dimensions.push_back(add_dimension(group, "output", file_.output_names.size()));
    std::vector<const char*> names;
    names.reserve(file_.output_names.size());
    for (const std::string& name : file_.output_names) names.push_back(name.c_str());
    check(nc_put_var_string(group, add_variable(group, "output", NC_STRING, {dimensions.back()}),
                            names.data()));
    check(nc_put_var_double(group, add_variable(group, "y", NC_DOUBLE, dimensions), values.data()));
  };
  int observed = 0;
  check(nc_def_grp(id_, "observed_data", &observed));
  add_outputs(observed, {}, file_.problem.likelihood.observed());

  std::vector<long long> draws;
  for (const Replicate& replicate : chains.front()) draws.push_back(static_cast<long long>(replicate.draw));
  Vector values;
  for (const std::vector<Replicate>& chain : chains) {
    for (const Replicate& replicate : chain)
      values.insert(values.end(), replicate.values.begin(), replicate.values.end());
  }
  const int group = add_group("posterior_predictive", draws.size());
  add_coordinates(group, "draw", draws);
  add_outputs(group, chain_and_draw(group), values);
}

void PosteriorFile::finish(const Predictive& predictive) {
  level_at(file_.problem.finest());
  for (auto& [index, level] : levels_) {
    for (std::size_t chain = 0; chain < level.chains.size(); ++chain) write_waiting(level, chain);
    for (const int group : level.groups)
      add_coordinates(group, "draw", counting_to(level.chains.front().written));
  }
  add_data(predictive);
  check(nc_close(std::exchange(id_, -1)));
  publish(draft_);
}

}  // namespace shoal::study
