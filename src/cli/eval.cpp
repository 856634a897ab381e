#include <fmt/ranges.h>

#include <cstdlib>
#include <memory>
#include <numeric>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "umbridge/client.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string url;
  std::string model;
  std::vector<std::string> numbers;
  std::string config = "{}";
};

double parse_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') throw InputError("\"{}\" is no number", text);
  return number;
}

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

ExitStatus run(const Arguments& given) {
  Vector numbers;
  for (const std::string& text : given.numbers) numbers.push_back(parse_number(text));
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
  const Command command = program.subcommand("eval", "Evaluate a UM-Bridge model at one point");
  const auto given = std::make_shared<Arguments>();
  command.required("url", given->url, "The server or balancer, as in http://localhost:4242");
  command.required("model", given->model, "The model's name");
  command.optional("numbers", given->numbers, "They fill the model's inputs in order");
  command.optional("--config", given->config, "The model's config, as a JSON object");
  command.on_run([given] { return run(*given); });
}

}  // namespace shoal::cli
