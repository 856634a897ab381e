#include "surrogate/surrogate.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/portable_math.hpp"

namespace shoal::surrogate {
namespace {

constexpr std::size_t max_file_bytes = 640 << 20;
constexpr const char* format_key = "shoal_surrogate";

Sizes crowded_inputs(const Vectors& points) {
  Sizes crowded;
  for (std::size_t axis = 0; Vector & values : transposed(points)) {
    std::ranges::sort(values);
    if (values.front() > 0 && values.back() > 8 * values[values.size() / 2]) crowded.push_back(axis);
    ++axis;
  }
  return crowded;
}

template <class T>
std::vector<T> list_at(const Json& object, std::string_view key) {
  std::vector<T> items;
  for (const Json& item : object.at(key).array()) {
    if constexpr (std::is_same_v<T, std::string>) {
      items.push_back(item.string());
    } else if constexpr (std::is_same_v<T, double>) {
      items.push_back(item.number());
    } else {
      items.push_back(item.integer());
    }
  }
  return items;
}

/// Free of overflow, for values of any size.
double root_mean_square(const Vector& values, double centre) {
  double length = 0;
  for (const double value : values) length = std::hypot(length, value - centre);
  return length / std::sqrt(values.size());
}

/// Vectors of these sizes, all zero but the one at `index`, in one.
Vector placed(const Vector& part, std::size_t index, const Sizes& sizes) {
  Vectors vectors = split(Vector(total(sizes)), sizes);
  vectors.at(index) = part;
  return join(vectors);
}

}  // namespace

Surrogate::Surrogate(TrainingData data, Sizes logarithmic_inputs, const auto& make)
    : data_(std::move(data)),
      logarithmic_inputs_(std::move(logarithmic_inputs)),
      process_(make(transformed_points(), data_.values)) {
  for (const Vector& values : transposed(transformed_points()))
    ranges_.push_back(std::ranges::minmax(values));
}

Surrogate Surrogate::fit(TrainingData data, const FitOptions& options) {
  data.check();
  Sizes crowded = crowded_inputs(data.points);
  return {std::move(data), std::move(crowded), [&](const Vectors& points, const Vectors& values) {
            return GaussianProcess(points, values, options);
          }};
}

void Surrogate::save(const std::filesystem::path& file) const {
  Json::Array kernels;
  for (const KernelGroup& group : process_.groups()) {
    const auto& [outputs, knees, hyperparameters] = group.choice();
    kernels.emplace_back(
        Json::Object{{"family", std::string(family_names[static_cast<std::size_t>(hyperparameters.family)])},
                     {"length_scales", hyperparameters.length_scales},
                     {"nugget", hyperparameters.nugget},
                     {"outputs", outputs},
                     {"knees", knees}});
  }
  const Json content = Json::Object{{format_key, format},
                                    {"input_names", data_.input_names},
                                    {"output_names", data_.output_names},
                                    {"input_sizes", data_.input_sizes},
                                    {"output_sizes", data_.output_sizes},
                                    {"config", data_.config},
                                    {"logarithmic_inputs", logarithmic_inputs_},
                                    {"kernels", std::move(kernels)},
                                    {"points", data_.points},
                                    {"values", data_.values}};
  write_file(file, content.dump(Json::NonFinite::as_words) + '\n');
}

Surrogate Surrogate::load(const std::filesystem::path& file) {
  const std::string text = read_file(file, max_file_bytes);
  try {
    const Json content = Json::parse(text);
    if (!content.find(format_key)) throw InputError("this is no file of `shoal surrogate fit`");
    if (const auto version = content.at(format_key).integer(); version != format)
      throw InputError("it has format {}, but this release of shoal reads only format {}", version, format);
    TrainingData data{list_at<std::string>(content, "input_names"),
                      list_at<std::string>(content, "output_names"),
                      list_at<std::size_t>(content, "input_sizes"),
                      list_at<std::size_t>(content, "output_sizes"),
                      content.at("config").object(),
                      to_vectors(content.at("points")),
                      to_vectors(content.at("values"))};
    data.check();
    Sizes logarithmic = list_at<std::size_t>(content, "logarithmic_inputs");
    if (std::ranges::any_of(logarithmic, [&](std::size_t axis) { return axis >= data.input_names.size(); }))
      throw InputError("logarithmic_inputs lists an input that it does not have");
    std::vector<GroupChoice> choices;
    for (const Json& kernel : content.at("kernels").array()) {
      choices.push_back({list_at<std::size_t>(kernel, "outputs"),
                         list_at<double>(kernel, "knees"),
                         {family_named(kernel.at("family").string()),
                          list_at<double>(kernel, "length_scales"), kernel.at("nugget").number()}});
    }
    return {std::move(data), std::move(logarithmic), [&](const Vectors& points, const Vectors& values) {
              return GaussianProcess::restore(points, values, choices);
            }};
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

Surrogate::Accuracy Surrogate::Accuracy::pooled(const std::vector<Accuracy>& all) {
  Vector errors;
  Vector spreads;
  for (const Accuracy& each : all) {
    errors.push_back(each.error);
    spreads.push_back(each.spread);
  }
  return {root_mean_square(errors, 0), root_mean_square(spreads, 0)};
}

std::vector<Surrogate::Accuracy> Surrogate::accuracy() const {
  std::vector<Accuracy> all;
  for (const Vector& values : transposed(data_.values)) {
    const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    all.push_back(
        {root_mean_square(process_.leave_one_out()[all.size()], 0), root_mean_square(values, mean)});
  }
  for (const KernelGroup& group : process_.groups()) {
    for (std::size_t k = 0; const std::size_t output : group.choice().outputs)
      all[output].is_logarithmic = group.choice().knees[k++] > 0;
  }
  return all;
}

Vector Surrogate::transformed(Vector x) const {
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    if (!std::isfinite(x[axis]))
      throw InputError("{} must be finite, not {}", data_.input_names[axis], x[axis]);
  }
  for (const std::size_t axis : logarithmic_inputs_) {
    if (x[axis] <= 0)
      throw InputError("{} enters by its logarithm and must be above 0, not {}", data_.input_names[axis],
                       x[axis]);
    x[axis] = portable::log(x[axis]);
  }
  return x;
}

Vectors Surrogate::transformed_points() const {
  Vectors points = data_.points;
  for (Vector& x : points) x = transformed(std::move(x));
  return points;
}

bool Surrogate::covers(const Vector& x) const {
  return std::ranges::equal(transformed(x), ranges_, [](double value, const auto& range) {
    const double margin = (range.max - range.min) / 20;
    return value >= range.min - margin && value <= range.max + margin;
  });
}

Vector Surrogate::predict(const Vector& x) const {
  Vector outputs(process_.outputs());
  process_.add_prediction(transformed(x), outputs);
  return outputs;
}

Vectors Surrogate::predict_with_variances(const Vector& x) const {
  Vectors both(2, Vector(process_.outputs()));
  process_.add_prediction(transformed(x), both[0], both[1]);
  return both;
}

Vector Surrogate::gradient(const Vector& x, const Vector& sens) const {
  Vector gradient(x.size());
  process_.add_gradient(transformed(x), sens, gradient);
  for (const std::size_t axis : logarithmic_inputs_) gradient[axis] /= x[axis];
  return gradient;
}

Vector Surrogate::slopes(const Vector& x, Vector direction) const {
  for (const std::size_t axis : logarithmic_inputs_) direction[axis] /= x[axis];
  Vector slopes(process_.outputs());
  process_.add_slopes(transformed(x), direction, slopes);
  return slopes;
}

// Another config would be answered as if it were the one that was learned.
bool Surrogate::wants_variance(const Json& config) const {
  if (config.is_null()) return false;
  bool wanted = false;
  for (const auto& [key, value] : config.object()) {
    if (const Json* learned = data_.config.find(key); learned && *learned == value) continue;
    if (key != "variance") {
      throw InputError(
          R"(this surrogate was trained with the config {}, so it cannot answer for this "{:.40}")",
          data_.config.dump(), key);
    }
    wanted = value.boolean();
  }
  return wanted;
}

Sizes Surrogate::input_sizes(const Json& config) const {
  wants_variance(config);
  return data_.input_sizes;
}

Sizes Surrogate::output_sizes(const Json& config) const {
  Sizes sizes = data_.output_sizes;
  if (wants_variance(config)) sizes.push_back(process_.outputs());
  return sizes;
}

Vectors Surrogate::evaluate(const Vectors& inputs, const Json& config) const {
  const Vector x = join(inputs);
  return split(wants_variance(config) ? join(predict_with_variances(x)) : predict(x), output_sizes(config));
}

Vector Surrogate::differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                                const Json& /*config*/) const {
  if (derivative.out_wrt >= data_.output_sizes.size()) throw InputError("the variance has no derivative");
  if (operation == Operation::gradient) {
    const Vector sens = placed(derivative.sens, derivative.out_wrt, data_.output_sizes);
    return split(gradient(join(inputs), sens), data_.input_sizes).at(derivative.in_wrt);
  }
  const Vector direction = placed(derivative.vec, derivative.in_wrt, data_.input_sizes);
  return split(slopes(join(inputs), direction), data_.output_sizes).at(derivative.out_wrt);
}

}  // namespace shoal::surrogate
