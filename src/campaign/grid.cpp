#include "campaign/grid.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "campaign/cells.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

using Type = Parameter::Type;
using Wide = __int128_t;

constexpr std::size_t max_bytes = std::size_t{2} << 30;
constexpr std::size_t max_values = 50'000'000;

/// digits * 10^exponent
struct Decimal {
  Wide digits = 0;
  std::int64_t exponent = 0;

  void shift_in(int digit) {
    if (digits > Wide{1} << 120 || digits < -(Wide{1} << 120))
      throw InputError("the range needs too many digits");
    digits = 10 * digits + digit;
  }
};

/// The text must be a number.
Decimal decimal_from(std::string_view text) {
  Decimal number;
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  bool past_point = false;
  for (const char letter : text.substr(0, mark)) {
    past_point |= letter == '.';
    if (letter < '0' || letter > '9') continue;
    number.shift_in(letter - '0');
    number.exponent -= past_point ? 1 : 0;
  }
  if (number.digits == 0) return {};
  if (mark < text.size()) number.exponent += integer_in(text.substr(mark + 1)).value_or(0);
  if (text.starts_with('-')) number.digits = -number.digits;
  return number;
}

void append_range(Json::Array& values, const Parameter& parameter, std::string_view text) {
  std::vector<std::string_view> parts = split(text, ':');
  const bool lacks_step = parts.size() == 2 && !text.ends_with(':');
  if (lacks_step) parts.emplace_back("1");
  if (parts.size() != 3) throw InputError("{}: \"{:.60}\" is not start:stop:step", parameter.key, text);
  if (parts[2] == "log")
    throw InputError("{}={:.60}: a logarithmic range needs a design, such as sobol", parameter.key, text);
  for (std::string_view& part : parts) parameter.cast(std::string(part = trimmed(part)));
  within(fmt::format("{}={:.60}", parameter.key, text), [&] {
    std::array numbers{decimal_from(parts[0]), decimal_from(parts[1]), decimal_from(parts[2])};
    std::int64_t exponent = numbers[2].exponent;
    for (const Decimal& number : numbers) {
      if (number.digits != 0) exponent = std::min(exponent, number.exponent);
    }
    for (Decimal& number : numbers) {
      for (; number.exponent > exponent; --number.exponent) number.shift_in(0);
    }
    const Wide start = numbers[0].digits, span = numbers[1].digits - start, step = numbers[2].digits;
    if (step == 0 || (span != 0 && (span < 0) != (step < 0))) {
      throw InputError("the step does not lead from the start to the stop; the order is start:stop:step");
    }
    if (lacks_step && span % step != 0)
      throw InputError("steps of 1 miss the stop; write start:stop:step, or sample the range with a design");
    if (span / step + static_cast<Wide>(values.size()) >= static_cast<Wide>(Grid::max_points)) {
      throw InputError("a sweep may have at most {} sets", Grid::max_points);
    }
    for (Wide i = 0; i <= span / step; ++i) {
      const Wide digits = start + i * step;
      values.push_back(parameter.type == Type::integer
                           ? Json(static_cast<std::int64_t>(digits))
                           : parameter.cast(fmt::format("{}e{}", digits, exponent)));
    }
  });
}

/// Cuts at each comma but those written \, .
std::vector<std::string> items_in(std::string_view text) {
  std::vector<std::string> items(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',') {
      items.emplace_back();
    } else {
      items.back() += text[text.substr(i).starts_with("\\,") ? ++i : i];
    }
  }
  return items;
}

std::string cell_for(std::size_t column, const Json& value) {
  std::string cell;
  append_cell(cell, column, value);
  return cell;
}

void check_values(std::size_t count) {
  if (count > max_values)
    throw InputError("a sweep may have at most {} points or samples times parameters", max_values);
}

void check_bytes(std::size_t bytes) {
  if (bytes > max_bytes) throw InputError("the values of a sweep may take at most {} GiB", max_bytes >> 30);
}

const Json& default_of(const Parameter& parameter) {
  if (!parameter.default_value) throw InputError("{} has no default, so it needs a value", parameter.key);
  return *parameter.default_value;
}

}  // namespace

Json::Array expand(const Parameter& parameter, std::string_view text) {
  Json::Array values;
  if (parameter.type == Type::object) {
    const Json list = within(parameter.key, [&] { return Json::parse(fmt::format("[{}]", text)); });
    for (const Json& item : list.array())
      values.push_back(parameter.cast(item.dump(Json::NonFinite::as_words)));
    return values;
  }
  for (const std::string& item : items_in(text)) {
    if (parameter.is_numeric() && item.find(':') != std::string::npos) {
      append_range(values, parameter, item);
    } else {
      values.push_back(parameter.cast(parameter.type == Type::string ? item : std::string(trimmed(item))));
    }
  }
  return values;
}

Grid::Grid(const Parameters& parameters, const Fields& request) : width_(parameters.size()) {
  if (request.has("points")) add_points(parameters, request.list("points"));
  const auto is_given = [&](std::size_t column) {
    return std::ranges::any_of(
        axes_, [&](const Axis& axis) { return std::ranges::count(axis.columns, column) > 0; });
  };
  const std::optional<Design> design = Design::in(request);
  for (const std::string_view form : {"ranges", "values", "fixed"}) {
    for (const auto& [key, given] : request.members(form)) {
      const std::size_t column = place_of(parameters, key);
      if (is_given(column)) throw InputError("the parameter {} is given twice", key);
      if (design && form == "ranges") continue;
      Json::Array values;
      if (form == "ranges") {
        values = expand(parameters[column], text_of(given));
      } else if (form == "values" && given.is_array()) {
        for (const Json& value : given.array()) values.push_back(parameters[column].cast(value));
      } else {
        values.push_back(parameters[column].cast(given));
      }
      if (values.empty()) throw InputError("{} is given no value", key);
      add_values(column, values);
    }
    if (design && form == "ranges") add_design(parameters, *design, request.members(form));
  }
  for (std::size_t column = 0; column < width_; ++column) {
    if (!is_given(column)) add_values(column, {default_of(parameters[column])});
  }
  std::size_t bytes = 0;
  for (const Axis& axis : axes_) {
    for (const std::string& cell : axis.cells) bytes += cell.size() * (size_ / axis.choices());
  }
  check_bytes(bytes);
}

void Grid::add_points(const Parameters& parameters, std::span<const Json> points) {
  if (points.empty()) throw InputError("the list of points is empty");
  Axis axis;
  for (const Json& point : points) {
    for (const auto& [key, value] : point.object()) {
      const std::size_t column = place_of(parameters, key);
      if (std::ranges::count(axis.columns, column) == 0) axis.columns.push_back(column);
    }
  }
  if (axis.columns.empty()) return;
  // Defaults fill what a point leaves out, so a short request can stand for many bytes.
  if (points.size() > max_points) throw InputError("a sweep may have at most {} sets", max_points);
  check_values(points.size() * axis.columns.size());
  std::size_t bytes = 0;
  for (const std::size_t column : axis.columns) {
    const Parameter& parameter = parameters[column];
    const auto lacks_it = [&](const Json& point) { return !point.find(parameter.key); };
    if (parameter.default_value && !parameter.is_numeric())
      bytes += cell_for(column, *parameter.default_value).size() * std::ranges::count_if(points, lacks_it);
  }
  check_bytes(bytes);
  for (const Json& point : points) {
    for (const std::size_t column : axis.columns) {
      const Parameter& parameter = parameters[column];
      const Json* value = point.find(parameter.key);
      try {
        axis.cells.push_back(cell_for(column, value ? parameter.cast(*value) : default_of(parameter)));
      } catch (const InputError& error) {
        throw InputError("point {}: {}", &point - points.data() + 1, error.what());
      }
    }
  }
  add(std::move(axis));
}

void Grid::add_design(const Parameters& parameters, const Design& design, const Json::Object& ranges) {
  std::map<std::size_t, Span> spans;  // By column, so that the order of the arguments changes no point.
  std::size_t choices = 0;
  for (const auto& [key, given] : ranges) {
    const std::size_t column = place_of(parameters, key);
    const Span span(parameters[column], text_of(given));
    choices += span.choices();
    if (choices > max_points)
      throw InputError("the lists of a design may have at most {} values in all", max_points);
    span.varies() ? static_cast<void>(spans.emplace(column, span)) : add_values(column, {span.at(0.5)});
  }
  if (spans.empty()) throw InputError("a design needs a range to sample, such as x=0:1");
  Axis axis;
  for (const auto& [column, span] : spans) axis.columns.push_back(column);
  std::size_t bytes = 0;
  check_values(design.size() * spans.size());
  design.for_each(spans.size(), [&](const Vector& point) {
    for (std::size_t i = 0; const auto& [column, span] : spans)
      bytes += axis.cells.emplace_back(cell_for(column, span.at(point[i++]))).size();
    check_bytes(bytes);
  });
  add(std::move(axis));
}

void Grid::add_values(std::size_t column, const Json::Array& values) {
  Axis axis{.columns = {column}};
  for (const Json& value : values) axis.cells.push_back(cell_for(column, value));
  add(std::move(axis));
}

void Grid::add(Axis axis) {
  size_ *= axis.choices();
  if (size_ > max_points) throw InputError("a sweep may have at most {} sets", max_points);
  axes_.push_back(std::move(axis));
}

void Grid::for_each(const std::function<void(std::string_view)>& visit) const {
  std::vector<std::string_view> cells(width_);
  std::string row;
  for (std::size_t point = 0; point < size_; ++point) {
    std::size_t stride = size_;
    for (const Axis& axis : axes_) {
      stride /= axis.choices();
      const std::size_t first = point / stride % axis.choices() * axis.columns.size();
      for (std::size_t i = 0; i < axis.columns.size(); ++i) cells[axis.columns[i]] = axis.cells[first + i];
    }
    row.clear();
    for (const std::string_view cell : cells) row += cell;
    visit(row);
  }
}

}  // namespace shoal::campaign
