#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "scripting/models.hpp"
#include "umbridge/client.hpp"

namespace shoal::scripting {
namespace {

constexpr std::size_t points_at_a_time = 100'000;

std::optional<ModelError> fault_in(const umbridge::Result& result, std::size_t width) {
  if (const auto* error = std::get_if<ModelError>(&result)) return *error;
  if (const auto* lost = std::get_if<WorkerLost>(&result)) return ModelError{"WorkerLost", lost->message};
  std::size_t count = 0;
  for (const Vector& output : std::get<Vectors>(result)) count += output.size();
  if (count == width) return std::nullopt;
  return ModelError{"InvalidOutput", fmt::format("got {} numbers, not {}", count, width)};
}

}  // namespace

Message evaluate_points(const Json& request, std::string_view points) {
  const Request pattern{.model = request.at("model").string(), .config = request.at("config").object()};
  umbridge::Client client(request.at("url").string());
  const Sizes inputs = client.input_sizes(pattern.model, pattern.config);
  const Sizes outputs = client.output_sizes(pattern.model, pattern.config);
  const auto rows = static_cast<std::size_t>(request.at("rows").integer());
  const std::size_t row_bytes = total(inputs) * sizeof(double), width = total(outputs);
  if (rows > 0 && points.size() != rows * row_bytes) {
    throw InputError("the model takes {} numbers, but a point has {}", total(inputs),
                     points.size() / rows / sizeof(double));
  }

  Vector numbers;
  Json::Array failures;
  std::size_t row = 0;
  while (row < rows) {
    std::vector<Request> requests(std::min(rows - row, points_at_a_time), pattern);
    for (std::size_t i = 0; i < requests.size(); ++i)
      requests[i].inputs = split(numbers_in(points.substr((row + i) * row_bytes, row_bytes)), inputs);
    client.evaluate_all(requests, [&](std::span<const umbridge::Result> results) {
      for (const umbridge::Result& result : results) {
        if (const std::optional<ModelError> fault = fault_in(result, width)) {
          failures.emplace_back(
              Json::Object{{"row", row}, {"type", fault->type}, {"message", fault->message}});
          numbers.insert(numbers.end(), width, std::numeric_limits<double>::quiet_NaN());
        } else {
          for (const Vector& output : std::get<Vectors>(result))
            numbers.insert(numbers.end(), output.begin(), output.end());
        }
        ++row;
      }
    });
  }
  return {Json::Object{{"inputs", inputs}, {"outputs", outputs}, {"failures", failures}},
          std::string(bytes_of(numbers))};
}

}  // namespace shoal::scripting
