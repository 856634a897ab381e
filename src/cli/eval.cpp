#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/numbers.hpp"
#include "core/error.hpp"
#include "core/table_columns.hpp"
#include "umbridge/client.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string url;
  std::string model;
  std::vector<std::string> numbers;
  std::string config = "{}";
  std::string points;
  std::vector<std::string> columns;
};

Json parse_config(const std::string& text) try {
  return Json::parse(text).object();
} catch (const InputError& error) {
  throw InputError("--config: {}", error.what());
}

Vectors split(const Vector& numbers, const Sizes& sizes) {
  Vectors vectors;
  auto next = numbers.begin();
  for (const std::size_t size : sizes) {
    if (std::cmp_greater(size, numbers.end() - next)) break;
    vectors.emplace_back(next, next + size);
    next += size;
  }
  if (vectors.size() == sizes.size() && next == numbers.end()) return vectors;
  throw InputError("the model takes {} numbers, in inputs of sizes {}, but got {}",
                   std::reduce(sizes.begin(), sizes.end()), sizes, numbers.size());
}

std::vector<Request> read_points(const Arguments& given, const Request& pattern, const Sizes& sizes) {
  const std::size_t width = std::reduce(sizes.begin(), sizes.end());
  if (!given.columns.empty() && given.columns.size() != width) {
    throw InputError("the model takes {} numbers, but --column names {}", width, given.columns.size());
  }
  const Table table =
      given.columns.empty()
          ? Table::load(given.points, width, "the model takes one for each number, and --column picks some")
          : Table::load(given.points, given.columns);
  std::vector<std::size_t> columns(width);
  std::iota(columns.begin(), columns.end(), 0);
  if (!given.columns.empty()) columns = columns_named(table, given.columns);
  std::vector<Request> points(table.rows(), pattern);
  for (std::size_t row = 0; row < table.rows(); ++row)
    points[row].inputs = split(numbers_in(table, row, columns), sizes);
  return points;
}

/// One line, quoted. Its first word keeps a spreadsheet from taking a server's text for a formula.
std::string failure_cell(std::string_view type, std::string_view message) {
  std::string cell = "\"failed: ";
  for (const char letter : fmt::format("{}: {}", type, message)) {
    cell.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
  }
  return cell + '"';
}

/// Prints the outputs and an empty cell, or empty cells and what went wrong. False in that case.
bool print_row(const umbridge::Result& result, std::size_t width) {
  std::string failure;
  if (const auto* outputs = std::get_if<Vectors>(&result)) {
    Vector numbers;
    for (const Vector& output : *outputs) numbers.insert(numbers.end(), output.begin(), output.end());
    if (numbers.size() == width) {
      fmt::print("{}{}\n", fmt::join(numbers, ","), width == 0 ? "" : ",");
      return true;
    }
    failure = failure_cell("InvalidOutput", fmt::format("got {} numbers, not {}", numbers.size(), width));
  } else if (const auto* error = std::get_if<ModelError>(&result)) {
    failure = failure_cell(error->type, error->message);
  } else {
    failure = failure_cell("WorkerLost", std::get<WorkerLost>(result).message);
  }
  fmt::print("{}{}\n", std::string(width, ','), failure);
  return false;
}

ExitStatus run_table(const Arguments& given) {
  if (!given.numbers.empty()) throw InputError("give numbers or --points, not both");
  const Request pattern{.model = given.model, .config = parse_config(given.config)};
  umbridge::Client client(given.url);
  const std::vector<Request> points =
      read_points(given, pattern, client.input_sizes(pattern.model, pattern.config));
  const Sizes outputs = client.output_sizes(pattern.model, pattern.config);
  const std::size_t width = std::reduce(outputs.begin(), outputs.end());
  for (std::size_t i = 0; i < width; ++i) fmt::print("output_{},", i);
  fmt::print("error\n");
  std::size_t failed = 0;
  client.evaluate_all(points, [&](std::span<const umbridge::Result> results) {
    for (const umbridge::Result& result : results) failed += print_row(result, width) ? 0 : 1;
    if (std::fflush(stdout) != 0) throw Error("cannot write the result to standard output");
  });
  if (failed > 0) throw Error("{} of {} points failed; see the column \"error\"", failed, points.size());
  return success;
}

ExitStatus run_point(const Arguments& given) {
  if (!given.columns.empty()) throw InputError("--column needs --points");
  const Vector numbers = parse_numbers(given.numbers);
  Request request{.model = given.model, .config = parse_config(given.config)};
  umbridge::Client client(given.url);
  request.inputs = split(numbers, client.input_sizes(request.model, request.config));

  const umbridge::Result result = client.run(request);
  if (const auto* lost = std::get_if<WorkerLost>(&result)) throw Error("{}", lost->message);
  if (const auto* error = std::get_if<ModelError>(&result)) {
    if (umbridge::is_callers_fault(*error)) throw InputError("{}: {}", error->type, error->message);
    throw Error("{}: {}", error->type, error->message);
  }
  fmt::print("{}\n", Json(std::get<Vectors>(result)).dump(Json::NonFinite::as_words));
  return success;
}

}  // namespace

void add_eval(Command program) {
  const Command command =
      program.subcommand("eval", "Evaluate a UM-Bridge model at a point, or at each row of a table");
  const auto given = std::make_shared<Arguments>();
  command.required("url", given->url, "The server or balancer, as in http://localhost:4242");
  command.required("model", given->model, "The model's name");
  command.optional("numbers", given->numbers, "The point; its numbers fill the model's inputs in order");
  command.optional("--config JSON", given->config, "The model's config, as a JSON object");
  command.optional("--points FILE", given->points,
                   "A table with a point in each row; the outputs are printed as CSV");
  command.optional("--column NAME", given->columns,
                   "A column of --points, in the model's order; may be repeated (default: all)");
  command.footer("For example:\n  shoal eval http://localhost:4242 forward 1.5 -2");
  command.on_run([given] { return given->points.empty() ? run_point(*given) : run_table(*given); });
}

}  // namespace shoal::cli
