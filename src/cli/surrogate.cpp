#include "surrogate/surrogate.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <memory>

#include "cli/access_flags.hpp"
#include "cli/commands.hpp"
#include "cli/numbers.hpp"
#include "cli/surrogate_fit.hpp"
#include "core/csv.hpp"
#include "core/table_columns.hpp"
#include "core/terminal.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

using surrogate::Surrogate;
using surrogate::TrainingData;

struct UseArguments {
  std::string file;
  std::vector<std::string> numbers;
  std::string points;
  bool sd = false;
  bool gradient = false;
  std::string name = "forward";
  umbridge::ServeOptions serving;
};

Vectors points_to_predict(const UseArguments& given, const std::vector<std::string>& names) {
  if (given.points.empty()) {
    if (given.numbers.size() != names.size()) {
      throw InputError("give --points, or a number for each input ({:.200}), not {}",
                       fmt::to_string(fmt::join(names, ", ")), given.numbers.size());
    }
    return {parse_numbers(given.numbers)};
  }
  if (!given.numbers.empty()) throw InputError("give numbers or --points, not both");
  const Table table = Table::load(given.points, names);
  return numbers_in(table, columns_named(table, names));
}

std::vector<std::string> header(const UseArguments& given, const TrainingData& data) {
  const std::vector<std::string>& outputs = data.output_names;
  std::vector<std::string> columns = outputs;
  for (std::size_t k = 0; given.sd && k < outputs.size(); ++k) columns.push_back(outputs[k] + "_sd");
  for (std::size_t axis = 0; given.gradient && axis < data.input_names.size(); ++axis) {
    for (const std::string& output : outputs)
      columns.push_back(fmt::format("d_{}_d_{}", output, data.input_names[axis]));
  }
  std::ranges::transform(columns, columns.begin(), csv_cell);
  return columns;
}

ExitStatus predict(const UseArguments& given) {
  const Surrogate fitted = Surrogate::load(given.file);
  const Vectors points = points_to_predict(given, fitted.data().input_names);
  if (const auto outside =
          std::ranges::count_if(points, [&](const Vector& x) { return !fitted.covers(x); })) {
    print_note(
        fmt::format("Warning: {} of {} points lie outside the training data, where predictions are guesses.",
                    outside, points.size()));
  }
  fmt::print("{}\n", fmt::join(header(given, fitted.data()), ","));
  for (const Vector& x : points) {
    Vectors row = given.sd ? fitted.predict_with_variances(x) : Vectors{fitted.predict(x)};
    if (given.sd) {
      for (double& variance : row.back()) variance = std::sqrt(variance);
    }
    for (std::size_t axis = 0; given.gradient && axis < x.size(); ++axis) {
      Vector direction(x.size());
      direction[axis] = 1;
      row.push_back(fitted.slopes(x, direction));
    }
    fmt::print("{}\n", fmt::join(join(row), ","));
  }
  return success;
}

ExitStatus serve(const UseArguments& given) {
  const auto fitted = std::make_shared<Surrogate>(Surrogate::load(given.file));
  fitted->rename(given.name);
  umbridge::serve({fitted}, given.serving);
  return success;
}

}  // namespace

void add_surrogate(Command program) {
  const Command parent = program.subcommand("surrogate", "Fit, use or serve a Gaussian process of a model");
  add_fit(parent);
  const Command once = parent.subcommand("predict", "Print a surrogate's predictions as CSV");
  const Command server = parent.subcommand("serve", "Serve a surrogate as a UM-Bridge model, with gradients");
  const auto given = std::make_shared<UseArguments>();
  for (const Command& command : {once, server})
    command.required("file", given->file, "The surrogate, as `shoal surrogate fit` saved it");
  once.optional("numbers", given->numbers, "The inputs, in order");
  once.optional("--points FILE", given->points,
                "A table with a column for each input, and a point in each row");
  once.flag("--sd", given->sd, "Add each output's predictive standard deviation");
  once.flag("--gradient", given->gradient, "Add each output's derivative by each input");
  once.on_run([given] { return predict(*given); });
  server.optional("--name NAME", given->name, "The model's name (default: forward)");
  server.optional("--port", given->serving.port, "Where clients connect (default: $PORT, else 4242)");
  add_access_flags(server, given->serving.access);
  server.on_run([given] { return serve(*given); });
}

}  // namespace shoal::cli
