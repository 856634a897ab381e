#pragma once

#include <string_view>

// Finds the parts of JSON text by its brackets and quotes alone, at several gigabytes a second in a long
// list of numbers. It checks the nesting limit and little else. Every fault is an InputError.
namespace shoal::umbridge {

/// The members of a request, as they are written: the name keeps its quotes. One that is absent is empty.
struct Outline {
  std::string_view name;
  std::string_view config;
  std::string_view input;
  std::string_view sens;
  std::string_view vec;
};

Outline outline_of(std::string_view body);

/// Removes the sign, and the space around it, if the text begins with it.
bool take_sign(std::string_view& text, char sign);
/// Removes the value that the text begins with, and returns it.
std::string_view take_value(std::string_view& text);
/// Removes a list that holds only finite numbers. False if the text begins with anything else.
bool take_numbers(std::string_view& text);
std::string_view without_leading_space(std::string_view text);

}  // namespace shoal::umbridge
